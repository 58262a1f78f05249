import { z } from "zod";
import { prefixOf } from "../../base/quoting.js";
import { CodedText, defineTexts, t } from "../../base/text.js";
import { AXES } from "../axes.js";
import {
  DOCUMENTS,
  EPISTEMICS,
  KINDS,
  MAX_RECORD_LENGTH,
  MAX_TITLE_LENGTH,
  type NewRecord,
  readBound,
  recordIdOf,
  type Source,
} from "../records.js";

const TEXTS = defineTexts("patch", {
  unshownSource: t("它引用了没给它看过的来源。", "It cited a source that it was not shown."),
  unshownRecord: t("它改动了没给它看过的记忆。", "It touched a record that it was not shown."),
  silentSubject: t("它写到的人没有在来源里发过言。", "It named a subject who had not spoken in its sources."),
});

/** A label that the model got wrong is left out. What an entry rests on, and whom it is about, must be right. */
const optional = <T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> => schema.optional().catch(undefined);

const entrySchema = z.object({
  document: z.enum(DOCUMENTS),
  text: z.string().trim().min(1).max(MAX_RECORD_LENGTH),
  title: optional(
    z
      .string()
      .trim()
      .min(1)
      .transform((title) => prefixOf(title, MAX_TITLE_LENGTH)),
  ),
  kind: optional(z.enum(KINDS)),
  epistemic: optional(z.enum(EPISTEMICS)),
  validFrom: optional(z.string()),
  validTo: optional(z.string()),
  retired: optional(z.boolean()),
  subject: z.string().nullish(),
  sourceIds: z.array(z.string()).nullish(),
  supersedes: z.string().nullish(),
});

const patchSchema = z.object({
  entries: z.array(entrySchema).max(100),
  axes: optional(z.partialRecord(z.enum(AXES), z.number().min(-1).max(1))),
});
export type Patch = z.output<typeof patchSchema>;

export const consolidationSchema = z.union([
  z.object({ readContext: z.object({ cursor: z.coerce.number() }) }),
  patchSchema,
]);

export const adviceSchema = z.object({
  observations: z.array(
    z.object({ category: z.string().catch(""), detail: z.string(), recordIds: z.array(z.string()).catch([]) }),
  ),
});

export interface CheckedEntry {
  record: NewRecord;
  sources: Source[];
  /** Records that it was made from, whose sources it takes over. */
  cited: number[];
  supersedes: number | null;
}

export interface Evidence {
  conversation: string;
  sources: (Source & { own: boolean; text: string })[];
  /** The subject of each record that the model was shown. */
  records: ReadonlyMap<number, string | null>;
  now: number;
  timezone: string;
}

/** Checks a patch against what its model was shown. Returns why it is rejected, whole, if any entry overreaches. */
export function checkPatch({ entries }: Patch, evidence: Evidence): CheckedEntry[] | CodedText {
  const checked = entries.map((entry) => checkEntry(entry, evidence));
  return checked.find((it) => it instanceof CodedText) ?? checked.filter((it) => it !== null && "record" in it);
}

function checkEntry(
  entry: z.output<typeof entrySchema>,
  { conversation, records, now, timezone, ...shown }: Evidence,
): CheckedEntry | CodedText | null {
  const { document, text, title = null, kind = null, epistemic = null } = entry;
  const ids = entry.sourceIds?.length ? entry.sourceIds : null;
  let sources = shown.sources.filter(({ message }) => ids?.includes(`m${message}`) ?? true);
  const cited = [...records.keys()].filter((id) => ids?.includes(`r${id}`));
  if (ids && new Set(ids).size > sources.length + cited.length) return TEXTS.unshownSource;
  const supersedes = entry.supersedes ? (recordIdOf(entry.supersedes) ?? 0) : null;
  if (supersedes !== null && !records.has(supersedes)) return TEXTS.unshownRecord;

  const others = sources.filter(({ own }) => !own);
  if (document === "phrase") {
    // Learning from its own lines would turn each tic into the group's way of talking.
    const says = ({ text: said }: { text: string }): boolean => said.includes(title ?? text);
    if (others.length === 0 || (shown.sources.some(says) && !shown.sources.some((it) => !it.own && says(it))))
      return null;
    sources = others;
  }

  const speakers = [
    ...new Set([...others.map(({ speaker }) => speaker), ...cited.flatMap((id) => records.get(id) ?? [])]),
  ];
  const isOwn =
    entry.subject &&
    !speakers.includes(entry.subject) &&
    (!entry.subject.includes(":") || shown.sources.some((it) => it.own && it.speaker === entry.subject));
  if (entry.subject && !isOwn && !speakers.includes(entry.subject)) return TEXTS.silentSubject;
  const isAboutNobody = isOwn || document === "self" || document === "phrase";
  const subject = isAboutNobody ? null : entry.subject || (speakers.length === 1 ? (speakers[0] ?? null) : null);

  const [validFrom, validTo] = (["validFrom", "validTo"] as const).map((end) =>
    readBound(end, entry[end] ?? "", now, timezone),
  );
  const ending = entry.retired ? ({ state: "retired", endedAt: now } as const) : {};
  const record = { conversation, document, text, title, kind, epistemic, subject, validFrom, validTo, ...ending };
  return { record, sources, cited, supersedes };
}
