import type { Outgoing } from "../../src/connector/port.js";

const PLAIN_TEXT = 0;
/** How any of QQ's tags could begin: `<@id>`, `<#id>`, `<qqbot-at-everyone />`, `<faceType=…>`, `<emoji:4>`. */
const TAG_START = /<(?=\s*[@#/a-z][^>]*>)/gi;
const ZERO_WIDTH_SPACE = "\u200b";

/**
 * QQ documents no escape for these chats, so a tag is broken with a character that does not show. Mentions are left
 * out: they need Markdown, in which text would not stay text.
 */
export function encodeSend(
  { chat, text, window }: Outgoing,
  openid: string,
  quotedIndex: string | undefined,
): { path: string; body: object } {
  return {
    path: `/v2/${chat.kind === "group" ? "groups" : "users"}/${encodeURIComponent(openid)}/messages`,
    body: {
      msg_type: PLAIN_TEXT,
      content: text.replace(TAG_START, `<${ZERO_WIDTH_SPACE}`),
      ...(window && { msg_id: window.handle, msg_seq: window.number }),
      ...(quotedIndex && { message_reference: { message_id: quotedIndex } }),
    },
  };
}
