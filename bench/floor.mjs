// The yardstick: what any Node program pays to read a session at all.
import { createReadStream } from "node:fs";
import { createInterface } from "node:readline";

let records = 0;
createInterface({ input: createReadStream(process.argv[2]), crlfDelay: Number.POSITIVE_INFINITY })
  .on("line", (line) => {
    try {
      JSON.parse(line);
      records++;
    } catch {
      // Real sessions have the odd torn line.
    }
  })
  .on("close", () => console.log(records));
