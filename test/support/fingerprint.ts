import { takeSnapshot } from "../../src/capture/snapshot.ts";

export const fingerprint = async (repository) => (await takeSnapshot(repository)).fingerprint;
