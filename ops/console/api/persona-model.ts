import { Readable } from "node:stream";
import { z } from "zod";
import { readText, type Text, t, UserError } from "../../../src/base/index.js";
import {
  CURSOR,
  type Evidence,
  estimateBuild,
  evidenceFor,
  findBuild,
  humanText,
  type Point,
  RAW,
  REF,
  readBuild,
  redactedView,
  SECTIONS,
  type ShownPattern,
  type Sight,
  snapshotText,
  startBuild,
  stopByHand,
  walk,
} from "../../../src/features/persona-model/index.js";
import { placeNameOf } from "../../../src/reports/index.js";
import { costInWords } from "../../home/estimate.js";
import { type Context, momentOf } from "../context.js";
import { action, FileReply, nothing, PAGE_SIZE, type Page, pageOf, read, whole } from "../route.js";

const cursor = z.string().regex(CURSOR).default("0.0");
const ref = z.string().regex(REF);

/** A pattern, or a record beneath one. */
export interface Claim {
  id: string;
  content: string;
  conversation: string;
  place: string | null;
  days: string[];
}

/** The console shows every conversation anyway. */
function sightOf({ home }: Context): Sight {
  return { db: home.store.db, view: RAW };
}

async function claimOf(sight: Sight, item: Point | ShownPattern): Promise<Claim> {
  const {
    id,
    content,
    audience: { conversation },
  } = item;
  return {
    id,
    content,
    conversation,
    place: await placeNameOf(sight, conversation),
    days: "days" in item ? item.days : [],
  };
}

async function pageFrom(sight: Sight, items: ReturnType<Evidence["sources"]>): Promise<Page<Claim, string>> {
  const rows = [];
  for await (const { item, cursor } of items)
    if ("id" in item && rows.push({ ...(await claimOf(sight, item)), cursor }) > PAGE_SIZE) break;
  return pageOf(rows, (last) => last.cursor);
}

async function estimate(context: Context): Promise<{ calls: number; cost: Text }> {
  const route = context.model.route("consolidation");
  if (!route[0]) throw new UserError(t("请先在“设置”里保存一个模型。", "Save a model under Set-up first."));
  const needed = await estimateBuild(momentOf(context), route);
  return { calls: needed.calls, cost: costInWords(route[0], needed) };
}

export const personaModelApi = {
  /** An unfinished build without a `problem` is running. */
  "model/state": read(nothing, async (context) => {
    const sight = sightOf(context);
    const [finished, unfinished] = [await findBuild(sight, "finished"), await findBuild(sight, "unfinished")];
    return {
      builtAt: finished?.finishedAt ?? null,
      hasGaps: (await readBuild(sight)).status === "degraded",
      unfinished: unfinished ? { problem: readText(unfinished.problem) } : null,
    };
  }),
  "model/estimate": read(nothing, estimate),
  /** `calls` is what the operator was shown. */
  "model/build": action(z.object({ calls: whole }), async (context, { calls }) => {
    if ((await estimate(context)).calls > calls)
      throw new UserError(
        t(
          "记忆有了变化，费用比刚才显示的高。请看过新的估算再开始。",
          "Memory has changed, and the build costs more than was shown. Read the new estimate first.",
        ),
      );
    await context.engine.run(startBuild);
  }),
  "model/stop": action(nothing, ({ engine }) => engine.run(stopByHand)),
  "model/patterns": read(
    z.object({ level: z.enum(["root", "volumes", "faces"]), cursor }),
    (context, { level, cursor }) => {
      const sight = sightOf(context);
      return pageFrom(sight, walk(sight, SECTIONS[level], cursor));
    },
  ),
  "model/claim": read(z.object({ ref }), async (context, { ref }) => {
    const sight = sightOf(context);
    return claimOf(sight, (await evidenceFor(sight, ref)).item);
  }),
  "model/evidence": read(z.object({ ref, cursor }), async (context, { ref, cursor }) => {
    const sight = sightOf(context);
    return pageFrom(sight, (await evidenceFor(sight, ref)).sources(Number(cursor.split(".")[1])));
  }),
  /** It reads the store as it goes, since holding one moment would hold up the bridge. */
  "model/download": read(
    z.object({ as: z.enum(["json", "page"]), raw: z.stringbool().default(false) }),
    async (context, { as, raw }) => {
      const { db, now, settings } = momentOf(context);
      const sight = { db, view: raw ? RAW : await redactedView({ db }) };
      return as === "json"
        ? new FileReply("application/json", Readable.from(snapshotText(sight, now)), "persona-model.json")
        : new FileReply("text/markdown; charset=utf-8", Readable.from(humanText(sight, settings.persona)), "HUMAN.md");
    },
  ),
};
