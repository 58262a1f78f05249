import { resolve } from "node:path";
import { type StageConfig, stagingOf } from "../../config/stage.js";
import { reachedAt } from "../../config/values.js";
import { type Clock, t, UserError } from "../../src/base/index.js";
import type { Engine } from "../../src/engine/index.js";
import { type Avatar, type Bindings, Director, type StageEvent } from "../../src/features/stage/index.js";
import { speak } from "../../src/outbox/index.js";
import type { Log, Settings, Voices } from "../../src/ports/index.js";
import type { Home } from "../home/home.js";
import { Passes } from "../home/passes.js";
import { FileList, TYPES } from "./files.js";
import { listModel } from "./live2d-model.js";
import { createStageServer, Viewers } from "./server.js";

export interface StageContext {
  home: Home;
  engine: Engine;
  clock: Clock;
  log: Log;
}

export async function runStage(
  { home, engine, clock, log }: StageContext,
  config: StageConfig,
  voices: Voices | undefined,
): Promise<{ close(): Promise<void> } | undefined> {
  await refuseSharedToken(home, config.token);
  const { store, folder } = home;
  const stage = stagingOf(config);
  for (const id of stage.conversations) {
    if (!Object.hasOwn(home.settings.chatRules, id.slice(0, id.indexOf(":"))))
      log.warn({}, `The stage lists ${id}, but no connector has the id that it begins with.`);
  }
  const files = new FileList();
  const cast = listCast(files, folder, config);
  const viewers = new Viewers();
  const settings = (): Settings => engine.settings;
  const director = new Director({
    store,
    stage,
    settings,
    clock,
    log,
    viewers,
    speak: async (utterance, signal) => (voices ? speak(engine, voices, utterance, signal) : null),
  });
  const app = createStageServer(config, {
    files,
    viewers,
    log,
    greeting: () => [cast, { kind: "rest", rest: director.rest }],
  });

  await director.start();
  try {
    await app.listen({ ...config.listen });
  } catch (error) {
    await director.stop();
    const { code } = error as NodeJS.ErrnoException;
    const address = reachedAt(config.listen);
    const problem = t(`舞台无法监听 ${address}（${code}）。`, `The stage cannot listen on ${address} (${code}).`);
    const fix = t(
      "请关掉占用这个端口的程序，或修改 stage.listen。",
      "Stop what uses that port, or change stage.listen.",
    );
    if (!home.config.redisUrl) throw new UserError(problem, fix);
    log.warn({}, `${problem} Another process of this home may be serving it.`);
    return undefined;
  }
  log.info({}, `The stage is at http://${reachedAt(config.listen)}/<stage.token>/`);
  return {
    async close() {
      await app.close();
      await director.stop();
    },
  };
}

/** The stage's address is easily seen on a stream, so its token must open nothing else. */
async function refuseSharedToken(home: Home, token: string): Promise<void> {
  const others = JSON.stringify({ ...home.config, stage: undefined });
  if (others.includes(token) || (await Passes.of(home)).isToken(token))
    throw new UserError(
      t(
        "stage.token 和别的 token 或密钥相同。请给舞台单独设一个。",
        "stage.token is the same as another token or key. Give the stage one of its own.",
      ),
    );
}

/** The avatars as a page knows them. Every file that they name is put on the list, or refused by name. */
function listCast(files: FileList, home: string, config: StageConfig): StageEvent {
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
