import { once } from "node:events";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

/** A tenth of a second at 16 kHz. At a volume of 0 it is silence. */
export function wav(volume = 8000) {
  const file = Buffer.alloc(44 + 3200);
  file.write("RIFF....WAVEfmt ....................data", "latin1");
  for (const [at, value] of Object.entries({
    4: 3236,
    16: 16,
    20: 0x10001,
    24: 16_000,
    28: 32_000,
    32: 0x100002,
    40: 3200,
  }))
    file.writeUInt32LE(value, Number(at));
  for (let at = 44; at < file.length; at += 2) file.writeInt16LE(Math.round(volume * Math.sin(at / 12)), at);
  return file;
}

/** GPT-SoVITS's API and OpenAI-compatible speech, on one loopback port. */
export class VoiceServer {
  key = "a-key-made-up-for-tests";
  /** The body of each request to speak, with the GPT weights that were loaded. */
  calls = [];
  loads = [];
  /** For the next requests to speak: `{ status, body }`, or a promise that holds the answer back. */
  faults = [];
  /** GPT-SoVITS prints its text, and Python on Windows fails at a character that the code page lacks. */
  unprintable = null;
  url = "";
  #server = createServer((request, response) => this.#serve(request, response).catch(() => response.destroy()));

  async listen(port = 0) {
    await once(this.#server.listen(port, "127.0.0.1"), "listening");
    this.url = `http://127.0.0.1:${this.#server.address().port}`;
    return this;
  }

  close() {
    this.#server.close();
    this.#server.closeAllConnections();
  }

  async #serve(request, response) {
    const { pathname, searchParams } = new URL(request.url, this.url);
    const { status = 200, body } = await this.#answer(pathname, searchParams, request);
    const isAudio = Buffer.isBuffer(body);
    response.writeHead(status, { "content-type": isAudio ? "audio/wav" : "application/json" });
    response.end(isAudio ? body : JSON.stringify(body));
  }

  async #answer(path, query, request) {
    if (/^\/set_(gpt|sovits)_weights$/.test(path)) {
      this.loads.push(query.get("weights_path"));
      return { body: { message: "success" } };
    }
    if (path !== "/tts" && path !== "/v1/audio/speech") return { status: 404, body: { detail: "Not Found" } };
    const call = JSON.parse(await readText(request));
    this.calls.push({ ...call, weights: this.loads.at(-1) });
    if (path !== "/tts" && request.headers.authorization !== `Bearer ${this.key}`)
      return { status: 401, body: { error: { message: "Incorrect API key provided", code: "invalid_api_key" } } };
    const required =
      path === "/tts" ? ["text", "text_lang", "prompt_lang", "ref_audio_path"] : ["model", "input", "voice"];
    const lacking = required.find((field) => !call[field]);
    if (lacking) return { status: 400, body: { message: `${lacking} is required` } };
    if (path === "/tts" && this.unprintable?.test(call.text))
      return { status: 400, body: { message: "tts failed", Exception: "codec can't encode character" } };
    return (await this.faults.shift()) ?? { body: wav() };
  }
}

// Run as a program, it stands in for a managed engine on English Windows.
if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const server = new VoiceServer();
  if (process.env.PYTHONIOENCODING !== "utf-8") server.unprintable = /[^ -ÿ]/;
  await server.listen(Number(process.argv[2]));
}
