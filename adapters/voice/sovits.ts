import { existsSync } from "node:fs";
import { resolve } from "node:path";
import pLimit from "p-limit";
import { defineTexts, t } from "../../src/base/index.js";
import type { Synthesis } from "../../src/ports/index.js";
import { type Engine, type Failed, failed, type Ports, type Preset, type Reference } from "./engine.js";
import { type Answer, Http } from "./http.js";
import { Managed, type ProcessOptions } from "./managed.js";
import { toSynthesis } from "./wav.js";

export interface SovitsOptions {
  type: "gpt-sovits";
  url: string;
  /** With this, the bridge runs the server, and its files are on this machine. */
  process?: ProcessOptions;
}

const TEXTS = defineTexts("voice.sovits", {
  cannotLoad: (path: string) => t(`GPT-SoVITS 无法加载 ${path}。`, `GPT-SoVITS could not load ${path}.`),
  missing: (path: string) => t(`音色文件 ${path} 不存在。`, `The voice file ${path} does not exist.`),
  missingThere: (path: string) =>
    t(`运行 GPT-SoVITS 的机器上没有音色文件 ${path}。`, `The voice file ${path} does not exist where GPT-SoVITS runs.`),
  noTranscript: (path: string) => t(`参考音频 ${path} 没有填 transcript。`, `The clip ${path} has no transcript.`),
  wrongLength: (path: string) =>
    t(`参考音频 ${path} 的时长不在 3 到 10 秒之间。`, `The clip ${path} does not last 3 to 10 seconds.`),
  refused: (status: number) =>
    t(`GPT-SoVITS 拒绝了调用（HTTP ${status}）。`, `GPT-SoVITS refused the call (HTTP ${status}).`),
  correctPath: t(
    "请把文件放过去，或改正它在 speech.voices 里的路径。",
    "Put it there, or correct its path in speech.voices.",
  ),
  writeTranscript: t("这个模型需要它，请补上。", "Write one, as this model needs it."),
  cutAnother: t("请另剪一段。", "Cut another."),
  tryWebUi: t(
    "请在它的 WebUI 里用同样的参考音频和权重试一次，那里会显示原因。",
    "Try the same clip and weights in its WebUI, which shows why.",
  ),
});

/** Emoji with their parts, and signs such as ♪. They have no sound, and a server on Windows may fail to print them. */
const PICTURES = /(?:[\p{Extended_Pictographic}\u2600-\u27bf]|(?![\d#*])\p{Emoji_Component})+/gu;

/** GPT-SoVITS's `api_v2.py`. It gets one call at a time, as its weights and reference are shared by all callers. */
export class Sovits implements Engine {
  readonly #http: Http;
  readonly #managed: Managed | undefined;
  /** Where a managed server's paths start. */
  readonly #folder: string | undefined;
  readonly #inTurn = pLimit(1);
  readonly #closing = new AbortController();
  /** The weights that it was last given, by the route that sets them. */
  readonly #loaded = new Map<string, string>();

  constructor({ url, process }: SovitsOptions, ports: Ports) {
    this.#http = new Http(url);
    this.#folder = process && resolve(ports.folder, process.folder);
    this.#managed = process && new Managed(process, ports, (signal) => this.#answers(signal));
    void this.#managed?.ready(this.#closing.signal);
  }

  say(text: string, preset: Preset, reference: Reference, signal: AbortSignal): Promise<Synthesis> {
    // Calls share one timeout, so those ahead in the queue give up before this one must.
    return this.#inTurn(async () => {
      const result = await this.#say(text, preset, reference, signal);
      if ("failure" in result) this.#loaded.clear();
      return result;
    });
  }

  async close(): Promise<void> {
    this.#closing.abort();
    await Promise.all([this.#managed?.stop(), this.#http.close()]);
  }

  async #say(text: string, preset: Preset, reference: Reference, signal: AbortSignal): Promise<Synthesis> {
    const { audio = "", transcript, language = preset.language } = reference;
    const reason =
      (this.#folder && missingFile(this.#folder, [audio, preset.gptWeights, preset.sovitsWeights])) ||
      (await this.#managed?.ready(signal)) ||
      (await this.#load("/set_gpt_weights", preset.gptWeights, signal)) ||
      (await this.#load("/set_sovits_weights", preset.sovitsWeights, signal));
    if (reason) return reason;
    const answer = await this.#http.call("/tts", signal, {
      text: text.toWellFormed().replace(PICTURES, " ").trim(),
      text_lang: preset.language,
      ref_audio_path: audio,
      prompt_text: transcript,
      prompt_lang: language,
      speed_factor: preset.speed,
      media_type: "wav",
      // A stream has answered 200 before its errors can show.
      streaming_mode: false,
    });
    if ("failure" in answer) return answer;
    return answer.status === 200 ? toSynthesis(answer) : toRefusal(answer, audio);
  }

  async #load(route: string, path: string | undefined, signal: AbortSignal): Promise<Failed | null> {
    if (path === undefined || this.#loaded.get(route) === path) return null;
    const answer = await this.#http.call(`${route}?${new URLSearchParams({ weights_path: path })}`, signal);
    if ("failure" in answer) return answer;
    if (answer.status !== 200) return failed("bad_request", TEXTS.cannotLoad(path), TEXTS.correctPath, answer.status);
    this.#loaded.set(route, path);
    return null;
  }

  /** It listens only once its models are loaded, so any answer will do. */
  async #answers(signal: AbortSignal): Promise<boolean> {
    const isUp = !("failure" in (await this.#http.call("/", signal)));
    if (!isUp) this.#loaded.clear();
    return isUp;
  }
}

export function missingFile(folder: string, paths: readonly (string | undefined)[]): Failed | undefined {
  const missing = paths.flatMap((path) => (path ? resolve(folder, path) : [])).find((path) => !existsSync(path));
  return missing ? failed("bad_request", TEXTS.missing(missing), TEXTS.correctPath) : undefined;
}

function toRefusal({ status, body }: Answer, audio: string): Failed {
  const said = body.toString();
  if (/not exists?|No such file/i.test(said))
    return failed("bad_request", TEXTS.missingThere(audio), TEXTS.correctPath, status);
  if (said.includes("prompt_text"))
    return failed("bad_request", TEXTS.noTranscript(audio), TEXTS.writeTranscript, status);
  // The server words this one in its own language.
  if (/3[~～-]10/.test(said)) return failed("bad_request", TEXTS.wrongLength(audio), TEXTS.cutAnother, status);
  return failed("bad_request", TEXTS.refused(status), TEXTS.tryWebUi, status);
}
