import type { Context } from "../console/context.js";

export type StageContext = Pick<Context, "home" | "persona" | "clock" | "log">;
