import type { Db } from "../store.js";
import { addColumns } from "./schema.js";

/** Which bubble a resend is a copy of. */
export async function crowds(db: Db): Promise<void> {
  await addColumns(db, "bubbles", { copyOf: ["int?"] });
}
