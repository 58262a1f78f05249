import type { Clock } from "../../src/base/index.js";
import type { Passage } from "../../src/features/knowledge/index.js";
import { ChildReader } from "../child/reader.js";
import type { Format } from "./formats.js";
import { MAX_HEAP_MIB, MAX_SECONDS, type Reason } from "./limits.js";

export interface Request {
  format: Format;
  bytes: Buffer;
}

export type Answer = { passages: Passage[] } | { reason: Reason; detail?: string };

export class DocumentReader extends ChildReader<Request, Answer> {
  /** `program` is the built `child.js`. */
  constructor(program: string, clock: Clock) {
    super(program, clock, { seconds: MAX_SECONDS, heapMib: MAX_HEAP_MIB });
  }
}
