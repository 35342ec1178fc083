/** The version of the bundle format that this release writes, and the newest that it reads. */
export const FORMAT = 1;
