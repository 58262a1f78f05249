import { z } from "zod";
import { prefixOf } from "../../base/quoting.js";
import type { SpeakerId } from "../../base/segment.js";
import { CodedText, defineTexts, t } from "../../base/text.js";
import { AXES } from "../axes.js";
import type { Labels } from "../changes.js";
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
import { dayOf } from "../wording.js";

const TEXTS = defineTexts("patch", {
  unshownSource: t("它引用了没给它看过的来源。", "It cited a source that it was not shown."),
  unshownRecord: t("它改动了没给它看过的记忆。", "It touched a record that it was not shown."),
  malformed: t("它的格式不对。", "It was malformed."),
  nobodysAlias: t("它没说这个称呼是谁的。", "It did not say whose name this is."),
  silentSubject: t("它写到的人没有在来源里发过言。", "It named a subject who had not spoken in its sources."),
});

/** A label that the model got wrong is left out. What an entry rests on, and whom it is about, must be right. */
const optional = <T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> => schema.optional().catch(undefined);

const MAX_ENTRIES = 100;
const MAX_ABOUT = 5;
const KEYWORDS = { count: 12, length: 20 };

/** Models write a list as one string too. */
const words = z
  .array(z.union([z.string(), z.number().transform(String)]).catch(""))
  .transform((list) => list.flatMap((it) => it.split(/[,，、;；]/)).flatMap((it) => it.trim() || []));

const labelsSchema = z.object({
  importance: optional(
    z
      .union([z.number(), z.string().regex(/^\d+$/)])
      .transform((it) => Math.min(Math.max(Math.round(Number(it)), 1), 3)),
  ),
  keywords: optional(words),
  about: optional(words),
});

const entrySchema = labelsSchema.extend({
  document: z.enum([...DOCUMENTS, "alias", "episode"]),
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

const fieldsSchema = z.object({
  entries: z.array(entrySchema.nullable().catch(null)),
  labels: optional(z.array(labelsSchema.extend({ id: z.string() }).nullable().catch(null))),
  axes: optional(z.partialRecord(z.enum(AXES), z.number().min(-1).max(1))),
});
/** One that only gives the labels that were asked for may leave its entries out. */
const patchSchema = z.union([
  fieldsSchema,
  fieldsSchema
    .extend({
      entries: z
        .undefined()
        .optional()
        .transform(() => []),
    })
    .refine(({ labels }) => labels),
]);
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
  sources: (Source & { own: boolean; text: string; at: number })[];
  /** Those whom a record may be about, by how the model wrote them. */
  members: ReadonlyMap<string, SpeakerId>;
  /** The subject of each record that the model was shown. */
  records: ReadonlyMap<number, string | null>;
  now: number;
  timezone: string;
}

/** Checks a patch against what its model was shown. An entry that overreaches is dropped alone, with its reason. */
export function checkPatch({ entries }: Patch, evidence: Evidence): { kept: CheckedEntry[]; dropped: CodedText[] } {
  const checked = entries.map((entry, at) => checkEntry(at < MAX_ENTRIES ? entry : null, evidence));
  return {
    kept: checked.filter((it) => it !== null && "record" in it),
    dropped: checked.filter((it) => it instanceof CodedText),
  };
}

/** Those that were given, as they are stored. With neither an importance nor keywords, a record is still unlabelled. */
export function labelsOf(given: z.output<typeof labelsSchema>, members: Evidence["members"]): Labels {
  const { importance, keywords = importance ? [] : undefined } = given;
  const about = [...new Set(given.about?.flatMap((written) => members.get(written) ?? []))].sort();
  const short = keywords?.slice(0, KEYWORDS.count).map((word) => prefixOf(word, KEYWORDS.length));
  return {
    ...(importance && { importance }),
    ...(short && { keywords: JSON.stringify(short) }),
    ...(about.length > 0 && { about: JSON.stringify(about.slice(0, MAX_ABOUT)) }),
  };
}

function checkEntry(
  entry: Patch["entries"][number],
  { conversation, records, members, now, timezone, ...shown }: Evidence,
): CheckedEntry | CodedText | null {
  if (!entry) return TEXTS.malformed;
  const { document, text, title = null, kind = null, epistemic = null } = entry;
  const ids = entry.sourceIds?.length ? entry.sourceIds : null;
  let sources = shown.sources.filter(({ message }) => ids?.includes(`m${message}`) ?? true);
  const cited = [...records.keys()].filter((id) => ids?.includes(`r${id}`));
  if (ids && new Set(ids).size > sources.length + cited.length) return TEXTS.unshownSource;
  const supersedes = entry.supersedes ? (recordIdOf(entry.supersedes) ?? 0) : null;
  if (supersedes !== null && !records.has(supersedes)) return TEXTS.unshownRecord;

  const [validFrom, validTo] = (["validFrom", "validTo"] as const).map((end) =>
    readBound(end, entry[end] ?? "", now, timezone),
  );
  if (document === "episode") sources = sourcesOfEpisode(shown.sources, ids ? sources : [], validFrom, timezone);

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
  // A subject would carry a whole group's talk into one member's private chats.
  const isAboutNobody = isOwn || ["self", "phrase", "episode"].includes(document);
  const subject = isAboutNobody ? null : entry.subject || (speakers.length === 1 ? (speakers[0] ?? null) : null);

  const ending = entry.retired ? ({ state: "retired", endedAt: now } as const) : {};
  const labels = labelsOf(entry, members);
  // Without a member to be about, it would pass for a name of whoever used it.
  if (document === "alias" && (entry.about?.length ? !labels.about : !subject)) return TEXTS.nobodysAlias;
  const when = document === "episode" ? { validFrom: sources[0]?.at ?? now, validTo: null } : { validFrom, validTo };
  const record = { conversation, document, text, title, kind, epistemic, subject, ...labels, ...when, ...ending };
  return { record, sources, cited, supersedes };
}

/** An episode sums up more lines than it cites, so it rests on all of its days', and is forgotten with any of them. */
function sourcesOfEpisode(
  page: Evidence["sources"],
  cited: Evidence["sources"],
  dated: number | null | undefined,
  timezone: string,
): Evidence["sources"] {
  const days = [...cited.map(({ at }) => at), ...(dated ? [dated] : [])].map((at) => dayOf(at, timezone));
  const ofThoseDays = page.filter(({ at }) => days.includes(dayOf(at, timezone)));
  return ofThoseDays.length > 0 ? ofThoseDays : page;
}
