import { mimedVolume, volumeOf } from "../../../src/features/stage/lip-sync.js";
import { type Line, readingMs } from "../../../src/features/stage/show.js";

/** The pause after a voiced line, in which its subtitle stays. */
const BREATH_MS = 400;

/** Plays one line at a time: its audio, or else for as long as it takes to read. */
export class Player {
  readonly #context = new AudioContext();
  readonly #analyser = new AnalyserNode(this.#context, { fftSize: 1024 });
  readonly #samples = new Float32Array(this.#analyser.fftSize);
  #line: Line | null = null;
  #source: AudioBufferSourceNode | undefined;
  #timer: number | undefined;
  #isMiming = false;

  constructor() {
    this.#analyser.connect(this.#context.destination);
    // OBS lets a page sound at once. An ordinary browser wants a click first.
    addEventListener("click", () => this.#context.resume());
  }

  volumeAt(now: number): number {
    if (this.#isMiming) return mimedVolume(now);
    if (!this.#source) return 0;
    this.#analyser.getFloatTimeDomainData(this.#samples);
    return volumeOf(this.#samples);
  }

  /** Cuts short what was playing. `ended` is not called for a line that is cut short. */
  async play(line: Line | null, ended: () => void): Promise<void> {
    clearTimeout(this.#timer);
    this.#source?.stop();
    this.#source = undefined;
    this.#isMiming = false;
    this.#line = line;
    if (!line) return;
    const buffer = await this.#decode(line.audio);
    if (this.#line !== line) return;
    if (buffer) {
      this.#source = new AudioBufferSourceNode(this.#context, { buffer });
      this.#source.connect(this.#analyser);
      this.#source.start();
    }
    this.#isMiming = !buffer && line.text !== "";
    // By a timer, so that a sound device that stalls does not hold up the subtitles.
    this.#timer = window.setTimeout(ended, buffer ? buffer.duration * 1000 + BREATH_MS : readingMs(line.text));
  }

  async #decode(audio: string | null): Promise<AudioBuffer | null> {
    if (audio === null || this.#context.state !== "running") return null;
    const bytes = await (await fetch(`data:;base64,${audio}`)).arrayBuffer();
    return this.#context.decodeAudioData(bytes).catch(() => null);
  }
}
