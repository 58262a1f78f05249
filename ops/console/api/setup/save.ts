import { type Edit, editConfig } from "../../../../config/edit.js";
import type { Parsed } from "../../../../config/load.js";
import type { Context } from "../../context.js";

/** Resolves once the change is in the file and, unless it needs a restart, in effect. */
export async function save({ home, reload }: Context, plan: (now: Parsed) => Edit[]): Promise<void> {
  editConfig(home.folder, plan);
  await reload();
}
