import { readFileSync } from "node:fs";
import { dirname, resolve, sep } from "node:path";
import { z } from "zod";
import { parseJson } from "../../src/model/answer.js";
import { Refusal } from "../../src/refusal.js";
import type { Avatar } from "../../src/stage/avatar.js";
import { type FileList, mustExist, TYPES } from "./files.js";

/** Lists a model's files, and a copy of its `.model3.json` that names them by address. Returns that copy's. */
export function listModel(files: FileList, path: string, avatar: Avatar, wantedBy: string): string {
  mustExist(path, wantedBy);
  const folder = dirname(path);
  const file = z.string().transform((name) => {
    const found = resolve(folder, name);
    // Models are passed around, and one must not publish what lies beside it.
    if (!found.startsWith(folder + sep)) throw new Refusal(`${path} names ${name}, which is outside its folder.`);
    return files.add(found, TYPES.model, path);
  });
  const optionalFile = z.union([z.literal("").transform(() => undefined), file]).optional();
  const fade = z.number().optional();
  // A motion's sound is left out, as it would talk over the persona.
  const motion = z.object({ File: file, FadeInTime: fade, FadeOutTime: fade });
  const schema = z.looseObject({
    FileReferences: z.object({
      Moc: file,
      Textures: z.array(file),
      Physics: optionalFile,
      Pose: optionalFile,
      Expressions: z.array(z.object({ Name: z.string(), File: file })).optional(),
      Motions: z.record(z.string(), z.array(motion)).optional(),
    }),
  });
  // The decoder drops the byte order mark that Windows editors add.
  const model = schema.safeParse(parseJson(new TextDecoder().decode(readFileSync(path)))).data;
  if (!model) throw new Refusal(`${path} is not a Live2D model of Cubism 3 or later. Name its .model3.json file.`);

  const { Expressions = [], Motions = {} } = model.FileReferences;
  const expressions = Expressions.map(({ Name }) => Name);
  const lacks = (what: string, known: string[]): Refusal =>
    new Refusal(`${path} has no ${what}. It has: ${known.join(", ") || "none"}.`);
  for (const binding of [avatar.states, avatar.emotions, avatar.gestures].flatMap((each) => Object.values(each))) {
    const { expression, motion, index = 0 } = binding ?? {};
    if (expression && !expressions.includes(expression)) throw lacks(`expression "${expression}"`, expressions);
    if (motion && !Motions[motion]?.[index]) throw lacks(`motion ${index} in "${motion}"`, Object.keys(Motions));
  }
  return files.addJson(model);
}
