import { t, UserError } from "../../../src/base/index.js";
import { listRuns, obstacleTo, openRuns } from "../../../src/memory/index.js";
import type { Context } from "../context.js";

const HELD = {
  cap: t(
    "今天的预算不够了，现在不能整理。到零点，或你调高预算后，它会自己继续。",
    "Today's budget does not allow consolidating now. It goes on by itself at midnight, or once you raise the budget.",
  ),
  model: t(
    "模型已暂停使用，现在不能整理。模型恢复后，它会自己继续。",
    "The model is paused, so it cannot consolidate now. It goes on by itself once the model works again.",
  ),
};

/** Returns once the runs are open, with their number. If none can begin it refuses, and leaves them waiting. */
export async function consolidate(
  { engine, model }: Context,
  conversations: string[] | null,
): Promise<{ runs: number }> {
  if (model.route("consolidation").length === 0)
    throw new UserError(t("还没有设置模型。请先到“设置”里选一个。", "No model is set. Choose one in Set-up."));
  const { runs, obstacle } = await engine.run(async (tx) => {
    await openRuns(tx, conversations, "owner");
    const open = (await listRuns(tx)).filter(({ conversation }) => conversations?.includes(conversation) ?? true);
    return { runs: open.length, obstacle: await obstacleTo(tx, open, model) };
  });
  if (obstacle) throw new UserError(HELD[obstacle]);
  return { runs };
}
