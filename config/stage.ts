import { z } from "zod";
import { type Text, t, worded } from "../src/base/index.js";
import {
  type Bindings,
  BUILT_IN_FACE,
  DEFAULT_AVATAR,
  MOVES,
  PLAIN_GESTURES,
  PUBLIC_KINDS,
  STATES,
  type StageSettings,
} from "../src/features/stage/index.js";
import { addProblem } from "./problem.js";
import { listenSchema } from "./values.js";

const name = z.string().trim().min(1);

function conversationsOf(kinds: readonly string[], fix: Text): z.ZodDefault<z.ZodArray<z.ZodString>> {
  const pattern = new RegExp(`^[^:\\s]+:(${kinds.join("|")}):[^:\\s]+$`);
  return z
    .array(
      z
        .string()
        .trim()
        .regex(pattern, { error: worded(fix) }),
    )
    .default([]);
}

const fallback = name.optional();
const look = { image: name.optional(), open: name.optional(), expression: name.optional(), fallback };
const stateSchema = z.strictObject({ ...look, motion: name.optional() }).optional();
const gestureSchema = z.strictObject({
  motion: name.optional(),
  index: z.int().min(0).optional(),
  move: z.enum(MOVES).optional(),
  fallback,
});

const avatarSchema = z
  .strictObject({
    folder: name.default("."),
    model: name.optional(),
    states: z.strictObject(Object.fromEntries(STATES.map((state) => [state, stateSchema]))).default({}),
    emotions: z.record(z.string(), z.strictObject(look)).default({}),
    gestures: z.record(z.string(), gestureSchema).default({}),
  })
  .superRefine(({ model, states, emotions, gestures }, context) => {
    const refuse = (path: string[], message: Text): void => addProblem(context, path, message);
    if (!model && !states.idle?.image)
      refuse(
        ["states"],
        t("需要一个带 image 的 idle，或者给形象设置 model", "needs an idle with an image, or the avatar a model"),
      );
    const sections: Record<string, Bindings> = { states, emotions, gestures: { ...PLAIN_GESTURES, ...gestures } };
    for (const [section, bindings] of Object.entries(sections)) {
      for (const [word, binding] of Object.entries(bindings)) {
        // A saying's words are put in lower case before they are looked up.
        if (!/^[\p{L}\p{N}_-]{1,32}$/u.test(word) || word !== word.toLowerCase())
          refuse([section, word], t("请写一个简短的词，字母用小写", "write one short word, in lower case"));
        if (binding?.fallback && !Object.hasOwn(bindings, binding.fallback))
          refuse(
            [section, word, "fallback"],
            t(
              `请填写其中之一：${Object.keys(bindings).join(", ")}`,
              `write one of: ${Object.keys(bindings).join(", ")}`,
            ),
          );
        if (binding?.open && !binding.image)
          refuse([section, word, "open"], t("需要同时设置 image", "needs an image beside it"));
      }
    }
  });

export const stageSchema = z
  .strictObject({
    listen: listenSchema.prefault("127.0.0.1:6181").meta({ isFileOnly: true }),
    token: z
      .string()
      .regex(/^[\w-]{16,100}$/, {
        error: worded(t("请填写 16 到 100 个随机的字母和数字", "write 16 to 100 random letters and digits")),
      })
      .meta({
        label: t("舞台口令", "Token"),
        help: t(
          "16 到 100 个随机的字母和数字。OBS 里的地址要用到，请自己记下。",
          "16 to 100 random letters and digits. Note it down, as the address in OBS needs it.",
        ),
        isSecret: true,
      }),
    conversations: conversationsOf(
      PUBLIC_KINDS,
      t(
        '请填写直播间、群或评论区，例如 "bilibili:live:1000"；私聊不会上舞台',
        'write a live room, group or comment area, such as "bilibili:live:1000"; a private chat is never staged',
      ),
    ).meta({
      label: t("呈现的对话", "Chats to present"),
      help: t(
        "直播间、群或评论区，例如 bilibili:live:1000。",
        "Live rooms, groups or comment areas, as in bilibili:live:1000.",
      ),
    }),
    alone: conversationsOf(
      ["live"],
      t('请填写直播间，例如 "bilibili:live:1000"', 'write a live room, such as "bilibili:live:1000"'),
    ).meta({
      label: t("只在舞台上回答的直播间", "Rooms answered on stage alone"),
      help: t("在这些直播间里不发弹幕。", "It sends no chat in these."),
    }),
    core: name.optional().meta({ isFileOnly: true }),
    avatars: z.record(z.string(), avatarSchema).default({}).meta({ isFileOnly: true }),
  })
  .superRefine(({ conversations, alone, core, avatars }, context) => {
    const refuse = (key: string, message: Text): void => addProblem(context, [key], message);
    if (conversations.length + alone.length === 0)
      refuse("conversations", t("不能为空，请列出舞台要呈现的对话", "is empty; list what the stage presents"));
    if (!core && Object.values(avatars).some(({ model }) => model))
      refuse(
        "core",
        t(
          "还没有填，而 Live2D 模型需要它，请填写你的 live2dcubismcore.min.js 的路径",
          "is missing, and a Live2D model needs it; write the path of your live2dcubismcore.min.js",
        ),
      );
  })
  .optional();

export type StageConfig = NonNullable<z.output<typeof stageSchema>>;

/** The part that the core may see. */
export function stagingOf({ conversations, alone, avatars }: StageConfig): StageSettings {
  const own = Object.entries(avatars).map(([id, { model, states, emotions, gestures }]) => [
    id,
    { model, states, emotions, gestures: { ...PLAIN_GESTURES, ...gestures } },
  ]);
  return {
    conversations: [...new Set([...conversations, ...alone])],
    avatars: { [DEFAULT_AVATAR]: BUILT_IN_FACE, ...Object.fromEntries(own) },
  };
}
