import type { Chat, Outgoing } from "../../src/ports/index.js";

const PLAIN_TEXT = 0;
const MEDIA = 7;
const FILE_TYPES = { sticker: 1, voice: 3 };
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
  fileInfo?: string,
): { path: string; body: object } {
  return {
    path: `${pathOf(chat, openid)}/messages`,
    body: {
      ...(fileInfo
        ? { msg_type: MEDIA, media: { file_info: fileInfo } }
        : { msg_type: PLAIN_TEXT, content: text.replace(TAG_START, `<${ZERO_WIDTH_SPACE}`) }),
      ...(window && { msg_id: window.handle, msg_seq: window.number }),
      ...(quotedIndex && !fileInfo && { message_reference: { message_id: quotedIndex } }),
    },
  };
}

/** With `srv_send_msg`, the upload would itself be a message, and one outside any window. */
export function encodeUpload(
  chat: Chat,
  openid: string,
  { kind, bytes }: NonNullable<Outgoing["media"]>,
): { path: string; body: object } {
  return {
    path: `${pathOf(chat, openid)}/files`,
    body: { file_type: FILE_TYPES[kind], file_data: Buffer.from(bytes).toString("base64"), srv_send_msg: false },
  };
}

function pathOf(chat: Chat, openid: string): string {
  return `/v2/${chat.kind === "group" ? "groups" : "users"}/${encodeURIComponent(openid)}`;
}
