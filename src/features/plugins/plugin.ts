import { z } from "zod";

// The interface that plugins are written to. It is public for good: add to it, and change nothing.

/** docs/plugins.md describes each part. */
export interface Plugin {
  /** Up to 32 letters, digits, `-` or `_`. Its storage and its tools go by this, or by its key in config.yaml. */
  name: string;
  commands?: readonly PluginCommand[];
  tools?: readonly PluginTool[];
  notices?: { [Kind in "joined" | "left" | "poke"]?: (call: PluginNoticeCall) => PluginAnswer | Promise<PluginAnswer> };
  /** Text for a turn in this chat, which is shown it as quoted data. It must return at once. */
  prompt?(call: PluginPlace): string | null | undefined;
  /** False holds a reply as a draft. It must return at once. */
  check?(call: PluginPlace & { text: string }): boolean;
}

export interface PluginCommand {
  /** Up to 20 letters of any script, without the slash. */
  name: string;
  aliases?: readonly string[];
  /** Its line in `/help`. */
  help?: string;
  run(call: PluginCommandCall): PluginAnswer | Promise<PluginAnswer>;
}

export interface PluginTool {
  name: string;
  /** Its arguments and what it does, for the model. */
  description: string;
  run(call: PluginToolCall): string | Promise<string>;
}

/** Plain text, which with `mention` names the speaker first. Nothing is no answer. */
// biome-ignore lint/suspicious/noConfusingVoidType: a function without `return` must fit
export type PluginAnswer = string | { text: string; mention?: boolean } | null | undefined | void;

export interface PluginSpeaker {
  /** As in `qq:20001`. */
  id: string;
  /** A label that they chose. It may be empty. */
  name: string;
}

export interface PluginPlace {
  /** `id` is as in `qq:group:500`, and `kind` is `private`, `group`, `live` or `comments`. */
  chat: { id: string; kind: string };
  /** In epoch milliseconds. For a command or a notice, when it was heard. */
  now: number;
  /** The persona's, as in `Asia/Shanghai`. */
  timezone: string;
}

export interface PluginCall extends PluginPlace {
  speaker: PluginSpeaker;
  isOwner: boolean;
  /** This plugin's, in this chat. A key that holds a speaker's id goes when they are forgotten. */
  storage: PluginStorage;
  /** The part of `storage` whose keys begin with the speaker's id and a slash. */
  speakerStorage: PluginStorage;
  /** Aborts when time is up, or the bridge stops. */
  signal: AbortSignal;
}

export interface PluginCommandCall extends PluginCall {
  /** The words after the command's name. */
  argument: string;
  mentions: PluginSpeaker[];
}

export interface PluginNoticeCall extends PluginCall {
  /** Who was poked. */
  target: PluginSpeaker | null;
}

export interface PluginToolCall extends PluginPlace {
  /** As the model wrote them, unchecked. */
  arguments: Record<string, unknown>;
  /** Those whom the turn is answering: there may be several, or none. */
  speakers: PluginSpeaker[];
  storage: Pick<PluginStorage, "get" | "entries">;
  signal: AbortSignal;
}

/** Values are JSON. Reads see this run's writes, which are stored only if it ends well. */
export interface PluginStorage {
  get<Value = unknown>(key: string): Promise<Value | undefined>;
  /** Those whose key begins with `prefix`, in the order of their keys. */
  entries<Value = unknown>(prefix?: string): Promise<[key: string, value: Value][]>;
  set(key: string, value: unknown): void;
  delete(key: string): void;
}

export const PLUGIN_NAME: RegExp = /^[\w-]{1,32}$/;

const hook = z.custom<never>((value) => typeof value === "function", "expected a function");

/** As `commandIn` reads what people type. */
const word = z
  .string()
  .regex(/^\p{L}{1,20}$/u, "expected up to 20 letters, with no slash, digit or space")
  .transform((name) => name.normalize("NFKC").toLowerCase());

/** An unknown key is refused, since a misspelt hook would otherwise never run and never say so. */
export const pluginSchema: z.ZodType<Plugin> = z.strictObject({
  name: z.string().regex(PLUGIN_NAME),
  commands: z
    .array(
      z.strictObject({
        name: word,
        aliases: z.array(word).optional(),
        help: z.string().max(200).optional(),
        run: hook,
      }),
    )
    .optional(),
  tools: z
    .array(
      z.strictObject({ name: z.string().regex(/^[\w-]{1,64}$/), description: z.string().min(1).max(700), run: hook }),
    )
    .optional(),
  notices: z.strictObject({ joined: hook.optional(), left: hook.optional(), poke: hook.optional() }).optional(),
  prompt: hook.optional(),
  check: hook.optional(),
});

export const answerSchema: z.ZodType<{ text: string; mention?: boolean }> = z.union([
  z.strictObject({ text: z.string(), mention: z.boolean().optional() }),
  z
    .string()
    .nullish()
    .transform((text) => ({ text: text ?? "" })),
]);
