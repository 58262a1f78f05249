import type { JSX } from "preact";
import { t } from "../language.js";
import { linkTo } from "../place.js";

const KINDS: Record<string, string> = {
  private: t("私聊", "private"),
  group: t("群", "group"),
  comments: t("评论区", "comments"),
  live: t("直播间", "live room"),
};

export function kindOf(conversation: string): string {
  return KINDS[conversation.split(":")[1] ?? ""] ?? t("独处", "alone");
}

/** Names are anyone's to choose, so each is isolated from the text around it. */
export function ConversationLink({ id, title }: { id: string; title?: string | null }): JSX.Element {
  return (
    <a href={linkTo("conversations", { id })} title={id}>
      <bdi>{title || (id === "self" ? t("独处", "Alone") : id)}</bdi>
    </a>
  );
}

export function SpeakerLink({ id, name }: { id: string; name?: string | null }): JSX.Element {
  return (
    <a href={linkTo("people", { speaker: id })} title={id}>
      <bdi>{name || id}</bdi>
    </a>
  );
}
