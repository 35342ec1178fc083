import { PAYLOADS, readHostileBundle } from "../reliability/hostile.ts";
import { test } from "../support/sandbox.ts";

test.for(Object.entries(PAYLOADS))("%s in every string of a bundle harms no reader", ([, text], { sandbox }) =>
  readHostileBundle(sandbox, text),
);
