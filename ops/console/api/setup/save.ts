import { type Edit, editConfig } from "../../../../config/edit.js";
import type { Parsed } from "../../../../config/load.js";
import type { Context } from "../../context.js";

declare module "../../context.js" {
  interface Context {
    /** Takes up config.yaml as it now is, or rejects with what is wrong in it. */
    reload(): Promise<void>;
    /** Aborted when the bridge begins to stop. */
    closing: AbortSignal;
  }
}

/** Resolves once the change is in the file and, unless it needs a restart, in effect. */
export async function save({ home, reload }: Context, plan: (now: Parsed) => Edit[]): Promise<void> {
  editConfig(home.folder, plan);
  await reload();
}
