import { readdirSync, readFileSync } from "node:fs";
import { basename, dirname, resolve, sep } from "node:path";
import { z } from "zod";
import { type Text, t, UserError } from "../../src/base/index.js";
import type { Avatar } from "../../src/features/stage/index.js";
import { parseJson } from "../../src/model/index.js";
import { type FileList, mustExist, TYPES } from "./files.js";

/** Lists a model's files, and a copy of its `.model3.json` that names them by address. Returns that copy's. */
export function listModel(files: FileList, path: string, avatar: Avatar, wantedBy: string): string {
  mustExist(path, wantedBy);
  const folder = dirname(path);
  const file = z.string().transform((name) => {
    const found = resolve(folder, name);
    // Models are passed around, and one must not publish what lies beside it.
    if (!found.startsWith(folder + sep))
      throw new UserError(
        t(`${path} 指定的 ${name} 在它的文件夹之外。`, `${path} names ${name}, which is outside its folder.`),
      );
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
  if (!model)
    throw new UserError(
      t(
        `${path} 不是 Cubism 3 或更新版本的 Live2D 模型。请填写模型的 .model3.json 文件。`,
        `${path} is not a Live2D model of Cubism 3 or later. Name its .model3.json file.`,
      ),
    );

  const { FileReferences: listed } = model;
  // Models made for streaming keep files that their .model3.json does not list.
  const unlisted = (what: Text, ending: string, known: string[], name: string, index = 0): string => {
    const loose = filesEndingIn(folder, ending);
    const found = loose.get(name);
    // A motion's file by itself is a group of one.
    if (found && index === 0) return file.parse(found);
    const all = [...new Set([...known, ...loose.keys()])];
    throw new UserError(
      t(
        `${path} 里没有${what.zh}。现有的是：${all.join("、") || "无"}。`,
        `${path} has no ${what}. It has: ${all.join(", ") || "none"}.`,
      ),
    );
  };
  for (const binding of [avatar.states, avatar.emotions, avatar.gestures].flatMap((each) => Object.values(each))) {
    const { expression, motion, index = 0 } = binding ?? {};
    const { Expressions = [], Motions = {} } = listed;
    const expressions = Expressions.map(({ Name }) => Name);
    if (expression && !expressions.includes(expression)) {
      const File = unlisted(
        t(`表情“${expression}”`, `expression "${expression}"`),
        ".exp3.json",
        expressions,
        expression,
      );
      listed.Expressions = [...Expressions, { Name: expression, File }];
    }
    if (motion && !Motions[motion]?.[index]) {
      const File = unlisted(
        t(`“${motion}”组的 ${index} 号动作`, `motion ${index} in "${motion}"`),
        ".motion3.json",
        Object.keys(Motions),
        motion,
        index,
      );
      listed.Motions = { ...Motions, [motion]: [{ File }] };
    }
  }
  return files.addJson(model);
}

/** The paths of such files in a folder and below it, by their names without the ending. */
function filesEndingIn(folder: string, ending: string): Map<string, string> {
  const paths = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((path) => path.endsWith(ending));
  return new Map(paths.sort().map((path) => [basename(path, ending), path]));
}
