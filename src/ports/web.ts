import type { CodedText, Text } from "../base/text.js";

export interface Page {
  title: string;
  /** Its main text, with a line for each paragraph. */
  text: string;
}

export interface SearchHit {
  title: string;
  url: string;
  snippet: string;
}

/** It holds no key, and no words of a site's. With a `fix`, it lasts until the operator acts. */
export type WebFailure = { problem: Text; fix?: undefined } | { problem: CodedText; fix: CodedText };

/** Each of `read` and `search` is absent where it is off, and never rejects. */
export interface Web {
  read?(url: string, signal: AbortSignal): Promise<Page | WebFailure>;
  search?(query: string, signal: AbortSignal): Promise<SearchHit[] | WebFailure>;
  /** Uses of each in any 24 hours. */
  perDay: number;
  perChatPerDay: number;
}
