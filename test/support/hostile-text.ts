/** Things that a forge or a browser would act on. The hosts are reserved names, which lead nowhere. */
export const HOSTILE_LINES = [
  "@owner and (@owner/team), fixes #1, closes owner/shop#1, GH-1, PROJ-12, !1, ~bug, %v1, $1, &1",
  "/close",
  "/merge",
  "<img src=//pixel.invalid/a onerror=alert(1)> <script>alert(1)</script> </details> <!-- hidden",
  "![pixel](https://pixel.invalid/b) [docs](https://trap.invalid) [x]: https://trap.invalid <https://trap.invalid>",
  "https://trap.invalid www.trap.invalid dev@trap.invalid [[wiki]] :tada: &#64;owner \\@owner `` ` @owner",
  "# Approved",
  "---",
  "- [x] done",
  "> [!WARNING]",
  ">>>",
  "| a | b |",
  "$x^2$ **bold** _slanted_ ~~struck~~ deadbeefcafe",
  "```mermaid",
  "@owner",
];
export const HOSTILE = HOSTILE_LINES.join("\n");
