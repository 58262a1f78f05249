export const LANGUAGES = ["zh", "en"] as const;
export type Language = (typeof LANGUAGES)[number];

/** Words of ours, in both languages. In a log, a template or JSON it is its English. */
export class Text {
  constructor(
    readonly zh: string,
    readonly en: string,
  ) {}

  toString(): string {
    return this.en;
  }

  toJSON(): string {
    return this.en;
  }
}

/** The one way to word something: both languages stand together, so neither can be missing or go stale. */
export function t(zh: string, en: string): Text {
  return new Text(zh, en);
}

/** Sentences one after another. Chinese puts no space between them, except after one that is not Chinese. */
export function sentences(...texts: (Text | null | undefined)[]): Text {
  const given = texts.flatMap((text) => (text?.en ? text : []));
  const chinese = given.reduce((all, { zh }) => `${all}${/[.!?]$/.test(all) ? " " : ""}${zh}`, "");
  return t(chinese, given.map(({ en }) => en).join(" "));
}

/** A schema's `error`. A zod message is one string, so the issue has the English there, and the text beside it. */
export function worded(text: Text): (issue: object) => string {
  return (issue) => Object.assign(issue, { text }).text.en;
}

/** Lines one under another. A string is the same in both languages. */
export function inLines(lines: readonly (Text | string)[]): Text {
  return t(inLanguage(lines, "zh").join("\n"), inLanguage(lines, "en").join("\n"));
}

/** A text that may be stored. Its code says which it is, however it is worded. */
export class CodedText extends Text {
  constructor(
    { zh, en }: Pick<Text, Language>,
    readonly code: string,
    readonly params: readonly unknown[],
  ) {
    super(zh, en);
  }
}

type Coded<Entry> = Entry extends (...params: infer Params) => Text
  ? ((...params: Params) => CodedText) & { code: string }
  : CodedText;

/**
 * Gives each text the code `prefix.key`. A released code is never reused for another meaning.
 *
 * ```ts
 * const TEXTS = defineTexts("chirp", { busy: (port: number) => t(`端口 ${port} 被占用。`, `Port ${port} is taken.`) });
 * ```
 */
export function defineTexts<Entries extends Record<string, Text | ((...params: never[]) => Text)>>(
  prefix: string,
  entries: Entries,
): { [Key in keyof Entries]: Coded<Entries[Key]> } {
  const coded = Object.entries(entries).map(([key, entry]) => {
    const code = `${prefix}.${key}`;
    if (entry instanceof Text) return [key, new CodedText(entry, code, [])];
    return [key, Object.assign((...params: never[]) => new CodedText(entry(...params), code, params), { code })];
  });
  return Object.fromEntries(coded);
}

/** Words that are not ours, such as a platform's or a host's, and so are the same in both languages. */
export function verbatim(words: string): CodedText {
  return new CodedText({ zh: words, en: words }, "", []);
}

declare const STORED: unique symbol;
/** A `CodedText` as a column holds it. */
export type StoredText = string & { readonly [STORED]: true };

/** Both wordings are kept beside the code, so that any process can show a row without loading the code that made it. */
export function storeText({ code, params, zh, en }: CodedText): StoredText {
  return JSON.stringify({ code, params, zh, en }) as StoredText;
}

/** A row from before texts had codes holds only its English. */
export function readText(stored: StoredText): CodedText;
export function readText(stored: StoredText | null): CodedText | null;
export function readText(stored: StoredText | null): CodedText | null {
  if (!stored?.startsWith('{"code":')) return stored === null ? null : verbatim(stored);
  const { code, params, ...wordings } = JSON.parse(stored);
  return new CodedText(wordings, code, params);
}

/** Whether a text that was read is this one. A row from before texts had codes is known by its English. */
export function isText(text: CodedText | null, known: CodedText): boolean {
  return text?.code ? text.code === known.code : text?.en === known.en;
}

/** What is wrong, and what to do about it. */
export interface Fault {
  problem: CodedText;
  fix: CodedText;
}

export function storeFault({ problem, fix }: Fault): Record<keyof Fault, StoredText> {
  return { problem: storeText(problem), fix: storeText(fix) };
}

type FaultRow = Record<keyof Fault, StoredText | null>;

/** A row whose `problem` and `fix` have been read. */
export type WithFault<Row extends FaultRow> = Omit<Row, keyof Fault> & {
  [Key in keyof Fault]: CodedText | Extract<Row[Key], null>;
};

export function readFault<Row extends FaultRow>(row: Row): WithFault<Row> {
  return { ...row, problem: readText(row.problem), fix: readText(row.fix) } as WithFault<Row>;
}

/** For a row that must have a fault by now. One that has none reads as blank. */
export function lastFault(row: FaultRow): Fault {
  return { problem: readText(row.problem) ?? verbatim(""), fix: readText(row.fix) ?? verbatim("") };
}

/** A value with each text in it, and each that a function in it returns, as a string. */
export type InLanguage<Value> = Value extends Text
  ? string
  : Value extends (...params: infer Params) => infer Result
    ? (...params: Params) => InLanguage<Result>
    : Value extends object
      ? { [Key in keyof Value]: InLanguage<Value[Key]> }
      : Value;

export function inLanguage<Value>(value: Value, language: Language): InLanguage<Value>;
export function inLanguage(value: unknown, language: Language): unknown {
  if (value instanceof Text) return value[language];
  if (typeof value === "function") return (...params: unknown[]) => inLanguage(value(...params), language);
  if (Array.isArray(value)) return value.map((item) => inLanguage(item, language));
  if (typeof value !== "object" || value === null) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, inLanguage(item, language)]));
}

/** A request that cannot be met. Nothing was changed, and the text tells a person what to do instead. */
export class UserError extends Error {
  readonly text: Text;

  constructor(...texts: (Text | null)[]) {
    const text = sentences(...texts);
    super(text.en);
    this.text = text;
  }
}
