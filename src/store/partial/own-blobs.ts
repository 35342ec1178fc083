import type { NewFile } from "../../git/fast-import.ts";
import type { Store } from "../store.ts";

/** For a commit in the repository itself, which must not depend on an object that only a partial copy has. */
export function withOwnBlobs(store: Store, files: readonly NewFile[]): Promise<NewFile[]> {
  const copied = files.map(async (file) => {
    const isBorrowed = "blob" in file && [...store.partial.values()].some((copy) => copy.lists(file.blob));
    const content = isBorrowed && (await store.objects.read(file.blob, Number.POSITIVE_INFINITY))?.bytes;
    return content ? { path: file.path, content } : file;
  });
  return Promise.all(copied);
}
