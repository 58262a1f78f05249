import type { z } from "zod";
import { actsOf } from "../../adapters/onebot/acts.js";
import { MINUTE, UserError } from "../../src/base/index.js";
import { callSchema, characterIn, type Decision } from "../../src/chat/index.js";
import { FEATURES } from "../../src/features/index.js";
import { MEMORY_TOOLS } from "../../src/features/memory-tools/index.js";
import { actsIn, fieldsOf } from "../../src/hooks/index.js";
import { NO_ROOM } from "../../src/model/index.js";
import type { Acts, Endpoint, Settings } from "../../src/ports/index.js";
import type { Said } from "../../src/prompt/index.js";
import { USUAL } from "../../src/prompt/index.js";
import { compose, type Prompt, toolLines } from "../../src/turn/index.js";

/**
 * A made-up chat. Each line is `speaker: text`, and `我` is the persona. A leading `→` marks a pending message, a
 * leading `@` in the text mentions the persona, and `{name}` is its name.
 */
export interface Script {
  place: "private" | "group";
  lines: readonly string[];
}

export const SELF = "qq:10000";
/** All that an account on QQ can do. */
export const ACTS: Acts = actsOf({ hasPokes: true, reacts: "set_msg_emoji_like" });
/** An afternoon in China, so that no scene turns on the hour at which it is run. */
const NOW = Date.UTC(2026, 4, 12, 7);

/** What a real turn would take for an answer to such a prompt, which may be to ask for a tool. */
export const answerSchema: z.ZodType<Decision> = callSchema(Object.keys(fieldsOf({ features: FEATURES })), {
  hasPending: true,
  offersTools: true,
});

/** The prompt that a real turn would get for a script. */
export function promptFor({ place, lines }: Script, settings: Settings, { maxInputTokens }: Endpoint): Prompt {
  const names: string[] = [];
  const history: Said[] = [];
  const pending: Said[] = [];
  for (const [index, line] of lines.entries()) {
    const [, isPending, name = "", mentions, words = ""] = /^(→?)(.+?): (@?)(.*)$/s.exec(line) ?? [];
    if (!names.includes(name)) names.push(name);
    (isPending ? pending : history).push({
      id: index + 1,
      at: NOW - Math.round(((lines.length - index) * MINUTE) / 3),
      speaker: name === "我" ? SELF : `qq:${20_001 + names.indexOf(name)}`,
      name,
      own: name === "我" ? 1 : 0,
      withheld: 0,
      readTo: 0,
      segments: [
        ...(mentions ? [{ kind: "mention", speaker: SELF } as const] : []),
        { kind: "text", text: words.replaceAll("{name}", () => characterIn({ settings, now: NOW }, null).name) },
      ],
    });
  }
  const bounds = { settings, features: FEATURES };
  const data = {
    now: NOW,
    state: {
      ...USUAL,
      fields: Object.values(fieldsOf(bounds)),
      acts: actsIn(bounds, { kind: place }, { acts: JSON.stringify(ACTS) }),
      tools: toolLines(bounds, { kind: "visitor", hasPending: true, triggers: [] }, MEMORY_TOOLS, maxInputTokens),
    },
    place: { kind: place, title: null, selfName: null, limits: "{}" },
    self: SELF,
    history,
    pending: [pending],
    undelivered: [],
  };
  const prompt = compose(data, settings, maxInputTokens)?.finish({ lasting: [], lines: [] });
  if (!prompt) throw new UserError(NO_ROOM.problem, NO_ROOM.fix);
  return prompt;
}
