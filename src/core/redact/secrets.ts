import { type Span, spansOf } from "./spans.ts";

const PATTERNS = [
  /(?<![\w-])(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|xai-|AIza|npm_|hf_)(?=[\w-]{0,60}\d)[\w-]{20,}/g,
  /\bA[KS]IA[A-Z0-9]{16}\b/g,
  /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /PRIVATE KEY-----(?:\s|\\n){1,9}([\w+/=][\w+/=\s\\]{20,})/g,
  /:\/\/[^\s:/@]{0,200}:([^\s@/]{1,200})(?=@)/g,
  /\b(?:Bearer|Basic) ((?=[\w.~+/=-]{0,60}\d)[\w.~+/=-]{12,})/g,
  /(?:password|passwd|secret|token|api[_-]?key|access[_-]?key)(?:=["']?|["']?: ?["']| = ["'])([^\s"'&;]{4,})/gi,
];

export function findSecrets(text: string): Span[] {
  return PATTERNS.flatMap((pattern) => spansOf(text, pattern, (value) => !/^[[$<{]/.test(value)));
}
