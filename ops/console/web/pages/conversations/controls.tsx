import type { JSX } from "preact";
import { act, type Result, useRead } from "../../api.js";
import { t } from "../../language.js";
import { ActionButton, ActionForm } from "../../parts/acting.js";
import { Loaded, Tabs } from "../../parts/layout.js";
import { SpanSelect } from "../../parts/time.js";
import { linkTo } from "../../place.js";
import { ChatDrafts } from "../drafts.js";
import { Binding } from "../persona/binding.js";
import { Documents } from "../persona/documents.js";
import { Reminders } from "../reminders.js";
import { Cost } from "./cost.js";
import { Part } from "./explanation.js";
import { HeldBadges } from "./held.js";

type Chat = Result<"chat/show"> & { id: string };

const SAVE = t("保存", "Save");

const TABS: [name: string, label: string, show: (chat: Chat) => JSX.Element][] = [
  ["1", t("发言", "Speaking"), (chat) => <Speaking {...chat} />],
  ["drafts", t("草稿", "Drafts"), ({ id }) => <ChatDrafts conversation={id} />],
  ["character", t("角色须知", "Character and notes"), ({ id }) => <Binding where={id} />],
  ["documents", t("文档", "Documents"), ({ id }) => <Documents conversation={id} />],
  ["reminders", t("提醒", "Reminders"), ({ id }) => <Reminders conversation={id} />],
  ["cost", t("花费", "Cost"), ({ id }) => <Cost id={id} />],
];

export function Controls({ id, tab }: { id: string; tab: string }): JSX.Element {
  const current = TABS.find(([name]) => name === tab) ?? TABS[0];
  const reading = useRead("chat/show", { id });
  return (
    <section class="talk-pane talk-turn">
      <header>
        <h2 class="grow talk-clip">
          {t("管理：", "Controls: ")}
          <bdi>{reading.data?.title || id}</bdi>
        </h2>
        <a href={linkTo("conversations", { id })}>{t("关闭", "Close")}</a>
        {reading.data && <HeldBadges {...reading.data} />}
      </header>
      <div class="talk-body">
        <div class="stack talk-controls">
          <Tabs
            tabs={TABS.map((each) => ({
              label: each[1],
              href: linkTo("conversations", { id, controls: each[0] }),
              isCurrent: each === current,
            }))}
          />
          <Loaded from={reading}>{(chat) => current?.[2]({ ...chat, id })}</Loaded>
        </div>
      </div>
    </section>
  );
}

function Speaking(chat: Chat): JSX.Element {
  return (
    <div>
      <Trial {...chat} />
      <Quiet {...chat} />
      <Say id={chat.id} />
      <AtOnce id={chat.id} />
      {(chat.kind === "group" || chat.kind === "live") && <Chattiness {...chat} />}
      {chat.kind !== "comments" && <Hours {...chat} />}
    </div>
  );
}

function Trial({ id, isOnTrial, drafts }: Chat): JSX.Element {
  const warning = t(
    "从下一条消息起，它会在这里真的发言。已有的草稿不会自动发出。",
    "From the next message on it will really speak here. Drafts that wait are not sent.",
  );
  return (
    <Part title={t("试运行", "Trial")}>
      <small>
        {t(
          "试运行时它照常听、照常想，但想说的话只留作草稿。",
          "On trial it listens and decides as usual, but its words are only drafted.",
        )}{" "}
        {drafts > 0 && (
          <a href={linkTo("conversations", { id, controls: "drafts" })}>
            {t(`看 ${drafts} 份草稿`, `Read its drafts (${drafts})`)}
          </a>
        )}
      </small>
      <div class="row">
        <ActionButton warning={isOnTrial ? warning : undefined} run={() => act("chat/trial", { id, isOn: !isOnTrial })}>
          {isOnTrial ? t("结束试运行", "End the trial") : t("开始试运行", "Put on trial")}
        </ActionButton>
      </div>
    </Part>
  );
}

/** The badges above show how it stands, so a success needs no words, which would soon be out of date. */
function Quiet({ id, quietedUntil, takenOverUntil }: Chat): JSX.Element {
  const resume = (quietedUntil || takenOverUntil) && (
    <ActionButton kind="primary" run={() => act("chat/unquiet", { id })}>
      {t("恢复发言", "Let it speak again")}
    </ActionButton>
  );
  return (
    <Part title={t("安静", "Quiet")}>
      <small>
        {t(
          "安静时它不回复也不插话，之后也不补回。",
          "While quiet it neither answers nor joins in, and it answers no backlog afterwards.",
        )}
      </small>
      <ActionForm
        isInline
        submit={t("安静", "Quiet it")}
        aside={resume}
        run={async ({ span = "" }) => void (await act("chat/quiet", { id, span }))}
      >
        <SpanSelect usual="1h" />
      </ActionForm>
    </Part>
  );
}

function Say({ id }: Pick<Chat, "id">): JSX.Element {
  const title = t("代它说一句", "Say something through it");
  async function say({ text = "" }: Record<string, string>, form: HTMLFormElement): Promise<unknown> {
    const result = await act("chat/say", { id, text });
    form.reset();
    return result;
  }
  return (
    <Part title={title}>
      <small>
        {t("即使在试运行或安静中，也会真的发出。", "This is really sent, even on trial or while it is quiet.")}
      </small>
      <ActionForm submit={t("发送", "Send")} run={say}>
        <textarea name="text" required rows={2} aria-label={title} />
      </ActionForm>
    </Part>
  );
}

const AT_ONCE = [
  [
    "chat/withdraw",
    t("撤回最后一条", "Withdraw its last message"),
    t(
      "这会撤回它在这里的最后一条消息，那次回复还没发出的部分也不再发。",
      "This withdraws its last message here, and cancels what is left of that reply.",
    ),
  ],
  [
    "chat/clear",
    t("清空上下文", "Clear its history"),
    t(
      "它将不再看到这里到现在为止的聊天，不能撤销。记录和记忆都还在。",
      "It will no longer be shown the talk here so far, and that cannot be undone. Nothing is forgotten.",
    ),
  ],
  [
    "chat/look",
    t("现在看一眼", "Look now"),
    t(
      "这会调用一次模型，要花钱。说不说由它决定。",
      "This calls the model, which costs money. It decides whether to speak.",
    ),
  ],
] as const;

function AtOnce({ id }: Pick<Chat, "id">): JSX.Element {
  return (
    <Part title={t("马上做", "At once")}>
      <div class="row">
        {AT_ONCE.map(([name, label, warning]) => (
          <ActionButton key={name} warning={warning} run={() => act(name, { id })}>
            {label}
          </ActionButton>
        ))}
      </div>
    </Part>
  );
}

function Chattiness({ id, chattiness, configured }: Chat): JSX.Element {
  const title = t("插话频率", "Chattiness");
  return (
    <Part title={title}>
      <small>
        {t(
          `没人叫它时它有多爱看一眼，每看一次都要调用模型。0 是从不，1 是每句都看；留空则用配置里的 ${configured.chattiness}。`,
          `How readily it looks when nobody addresses it, from 0 (never) to 1 (each line). Each look calls the model. Leave it blank for the config's ${configured.chattiness}.`,
        )}
      </small>
      <ActionForm
        isInline
        submit={SAVE}
        run={({ value }) => act("chat/chattiness", { id, chattiness: value ? Number(value) : null })}
      >
        <input
          key={chattiness}
          name="value"
          type="number"
          min={0}
          max={1}
          step="any"
          aria-label={title}
          placeholder={String(configured.chattiness)}
          defaultValue={chattiness ?? ""}
        />
      </ActionForm>
    </Part>
  );
}

function Hours({ id, quietHours, configured }: Chat): JSX.Element {
  const title = t("免打扰时段", "Quiet hours");
  const usual = configured.quietHours ?? t("没有", "none");
  const none = configured.quietHours && quietHours !== "" && (
    <ActionButton run={() => act("chat/hours", { id, hours: "" })}>{t("这里不设", "Have none here")}</ActionButton>
  );
  return (
    <Part title={title}>
      <small>
        {t(
          `这段时间它不主动发言，有人叫它时照常回复。写成 23:00-08:00 这样；留空保存则用配置里的（${usual}）。`,
          `In these hours it does not write first, and still answers. Write them as in 23:00-08:00, or save a blank for the config's (${usual}).`,
        )}
      </small>
      <ActionForm
        isInline
        submit={SAVE}
        aside={none}
        run={({ hours = "" }) => act("chat/hours", { id, hours: hours.trim() || null })}
      >
        <input
          key={quietHours}
          name="hours"
          maxLength={40}
          aria-label={title}
          placeholder={quietHours === "" ? t("没有", "none") : usual}
          defaultValue={quietHours ?? ""}
        />
      </ActionForm>
    </Part>
  );
}
