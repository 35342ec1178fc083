import { journeyThrough, KINDS } from "../reliability/repository-kinds.ts";
import { test } from "../support/sandbox.ts";

test.for(Object.entries(KINDS))("a handoff and its work arrive with %s", ([, kind], { sandbox }) =>
  journeyThrough(sandbox, kind),
);
