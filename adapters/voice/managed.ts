import { type ChildProcess, spawn } from "node:child_process";
import { resolve } from "node:path";
import { type CodedText, defineTexts, SECOND, t } from "../../src/base/index.js";
import { type Failed, failed, type Ports } from "./engine.js";

export interface ProcessOptions {
  command: string;
  args: string[];
  folder: string;
}

const POLL_MS = 250;
const STOP_MS = SECOND;

const TEXTS = defineTexts("voice.process", {
  cannotRun: (command: string, folder: string, code?: string) =>
    t(`无法在 ${folder} 里运行 ${command}（${code}）。`, `${command} could not be run in ${folder} (${code}).`),
  ended: (command: string, code: number | null, signal: string | null) =>
    t(`${command} 已退出（${signal ?? `退出码 ${code}`}）。`, `${command} ended (${signal ?? `exit code ${code}`}).`),
  runByHand: t(
    "请检查它在 speech.engines 里的 process：到它的文件夹里手动运行一次那条命令。",
    "Check its process in speech.engines, by running that command in its folder.",
  ),
  starting: t("语音引擎还没启动完。", "The engine has not finished starting."),
  checkUrl: t("如果一直这样，请检查它的 url 和 process。", "If this lasts, check its url and process."),
});

/** An engine's server, which runs for as long as the bridge does. One that has ended is started when next needed. */
export class Managed {
  readonly #options: ProcessOptions;
  readonly #ports: Ports;
  readonly #answers: (signal: AbortSignal) => Promise<boolean>;
  #running: { child: ChildProcess; ended: Promise<Failed> } | undefined;
  #isStopped = false;

  constructor(options: ProcessOptions, ports: Ports, answers: (signal: AbortSignal) => Promise<boolean>) {
    this.#options = options;
    this.#ports = ports;
    this.#answers = answers;
  }

  /** Null once the server answers. One that already does, as after the bridge was killed, is used as it is. */
  async ready(signal: AbortSignal): Promise<Failed | null> {
    let ended: Promise<Failed> | undefined;
    while (!(await this.#answers(signal))) {
      if (signal.aborted || this.#isStopped) return failed("busy", TEXTS.starting, TEXTS.checkUrl);
      ended ??= this.#running?.ended ?? this.#start();
      const pause = new Promise<undefined>((done) => this.#ports.clock.setTimeout(() => done(undefined), POLL_MS));
      const failure = await Promise.race([ended, pause]);
      if (failure) return failure;
    }
    return null;
  }

  async stop(): Promise<void> {
    this.#isStopped = true;
    if (!this.#running) return;
    const { child, ended } = this.#running;
    const { clock } = this.#ports;
    const impatience = clock.setTimeout(() => child.kill("SIGKILL"), STOP_MS);
    child.kill();
    await ended;
    clock.clearTimeout(impatience);
  }

  /** Resolves when the process ends. */
  #start(): Promise<Failed> {
    const { command, args, folder } = this.#options;
    const cwd = resolve(this.#ports.folder, folder);
    // On Windows, Python would print in the code page, and fail a call for any character outside it.
    const env = { ...process.env, PYTHONIOENCODING: "utf-8" };
    // Its output is not logged, since it prints all that it is asked to say.
    const child = spawn(command, args, { cwd, env, stdio: "ignore", windowsHide: true });
    const ended = new Promise<CodedText>((end) => {
      child.on("error", ({ code }: NodeJS.ErrnoException) => end(TEXTS.cannotRun(command, cwd, code)));
      child.on("exit", (code, signal) => end(TEXTS.ended(command, code, signal)));
    }).then((problem) => {
      this.#running = undefined;
      if (!this.#isStopped) this.#ports.log.warn({}, `A speech engine is not running. ${problem} ${TEXTS.runByHand}`);
      return failed("busy", problem, TEXTS.runByHand);
    });
    this.#running = { child, ended };
    return ended;
  }
}
