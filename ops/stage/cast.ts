import { resolve } from "node:path";
import { type StageConfig, stagingOf } from "../../config/stage.js";
import type { Avatar, Bindings, StageEvent } from "../../src/features/stage/index.js";
import { type FileList, TYPES } from "./files.js";
import { listModel } from "./live2d-model.js";

/** The avatars as a page knows them. Every file that they name is put on the list, or refused by name. */
export function listCast(files: FileList, home: string, config: StageConfig): StageEvent {
  const avatars = Object.entries(stagingOf(config).avatars).map(([id, avatar]) => {
    const folder = resolve(home, config.avatars[id]?.folder ?? ".");
    return [id, listAvatar(files, folder, avatar, `stage.avatars.${id}`)];
  });
  const core = config.core ? files.add(resolve(home, config.core), TYPES.script, "stage.core") : null;
  return { kind: "cast", avatars: Object.fromEntries(avatars), core };
}

function listAvatar(files: FileList, folder: string, avatar: Avatar, key: string): Avatar {
  const withImages = (section: "states" | "emotions"): Bindings =>
    Object.fromEntries(
      Object.entries(avatar[section]).map(([word, binding]) => {
        const list = (name: string | undefined): string | undefined =>
          name && files.add(resolve(folder, name), TYPES.image, `${key}.${section}.${word}`);
        return [word, { ...binding, image: list(binding?.image), open: list(binding?.open) }];
      }),
    );
  return {
    model: avatar.model && listModel(files, resolve(folder, avatar.model), avatar, `${key}.model`),
    states: withImages("states"),
    emotions: withImages("emotions"),
    gestures: avatar.gestures,
  };
}
