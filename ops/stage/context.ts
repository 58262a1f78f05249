import type { Clock } from "../../src/base/index.js";
import type { Engine } from "../../src/engine/index.js";
import type { Log } from "../../src/ports/index.js";
import type { Home } from "../home/home.js";

export interface StageContext {
  home: Home;
  engine: Engine;
  clock: Clock;
  log: Log;
}
