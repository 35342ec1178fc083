import { oneLine } from "../core/text.ts";

const GAP = "  ";
const LEAST_LAST_COLUMN = 20;

/** Aligns the cells of each column. With a width, the last column is shortened to fit it. */
export function layOutTable(rows: string[][], width = Number.POSITIVE_INFINITY): string {
  const [header = []] = rows;
  const widths = header
    .slice(0, -1)
    .map((_, column) => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0));
  return rows
    .map((row) => {
      const start = widths.map((cellWidth, column) => (row[column] ?? "").padEnd(cellWidth) + GAP).join("");
      return (start + oneLine(row.at(-1) ?? "", Math.max(LEAST_LAST_COLUMN, width - start.length))).trimEnd();
    })
    .join("\n");
}
