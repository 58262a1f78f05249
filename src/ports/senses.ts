import type { CodedText } from "../base/text.js";
import type { Endpoint, Failure, Usage } from "./model.js";

export interface Media {
  bytes: Uint8Array;
  /** As in `image/png`. */
  type: string;
}

/** A picture or sticker that has been fetched and captioned. */
export interface Seen extends Media {
  conversation: string;
  message: number;
  speaker: string;
  isSticker: boolean;
  /** Of its bytes: SHA-256, in hex. */
  hash: string;
  caption: string;
}

/** Why media stays a placeholder. It is logged, so it holds neither a URL nor anything that was said. */
export interface Unread {
  problem: CodedText;
}

export type Interpretation = { status: number | null; usage: Usage | null } & ({ text: string } | { failure: Failure });

/** A model that puts pictures, or speech, into words. */
export interface Interpreter {
  endpoint: Endpoint;
  /** One request, which never rejects. */
  interpret(media: Media, signal: AbortSignal): Promise<Interpretation>;
}

export interface Senses {
  /** Never rejects. The URL is a stranger's word. */
  download(url: string, signal: AbortSignal): Promise<{ bytes: Uint8Array } | Unread>;
  vision?: Interpreter;
  transcription?: Interpreter;
}
