import type { JSX } from "preact";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import { act, type Result, useRead } from "../../api.js";
import { t } from "../../language.js";
import { ActionForm } from "../../parts/acting.js";
import { Advice } from "../../parts/advice.js";
import { Fault } from "../../parts/fixes.js";
import { Badge, Card, Empty, Notice } from "../../parts/layout.js";
import { Frame } from "../../parts/time.js";
import { Why } from "../../parts/whys.js";
import { linkTo } from "../../place.js";

async function say({ text = "" }: Record<string, string>, form: HTMLFormElement): Promise<void> {
  await act("setup/say", { text });
  form.reset();
}

function Outcome({ standing, conversation }: Result<"setup/chat">): JSX.Element | null {
  const why = "turn" in standing && (
    <a href={linkTo("conversations", { id: conversation, turn: standing.turn })}>{t("查看详情", "See why")}</a>
  );
  switch (standing.kind) {
    case "idle":
      return null;
    case "thinking":
      return <small>{t("正在想…", "Thinking…")}</small>;
    case "typing":
      return <small>{t("正在输入…", "Typing…")}</small>;
    case "waiting":
      return (
        <Notice>
          <Advice text={standing.problem} /> <Why cause={standing.obstacle} conversation={conversation} />
        </Notice>
      );
    case "silent":
      return (
        <Notice>
          {t("它看到了，选择不回复。", "It read this, and chose not to answer.")}{" "}
          {standing.reason && <q>{standing.reason}</q>} {why}
        </Notice>
      );
    case "failed":
      return (
        <Notice tone="bad">
          {t("这个回合失败了，再发一条就会重试。", "The turn failed. Your next message tries again.")} {why}{" "}
          <Fault of={standing} />
        </Notice>
      );
  }
}

export function Chat(): JSX.Element {
  const { name } = useContext(Frame);
  const { data } = useRead("setup/chat", {});
  const log = useRef<HTMLDivElement>(null);
  useLayoutEffect(
    () => log.current?.scrollTo(0, log.current.scrollHeight),
    [data?.lines.at(-1)?.id, data?.standing.kind],
  );
  const aside = data && (
    <>
      {data.isAsleep && <Badge tone="warn">{t("睡着了", "Asleep")}</Badge>}
      {data.lines.length > 0 && (
        <a href={linkTo("conversations", { id: data.conversation })}>{t("全部记录", "Transcript")}</a>
      )}
    </>
  );
  return (
    <div class="setup-chat">
      <Card title={t(`和${name}聊聊`, `Chat with ${name}`)} aside={aside}>
        <div class="setup-log" role="log" ref={log}>
          {data?.lines.length === 0 && (
            <Empty>
              {t("设置好模型后，在这里打个招呼。不需要 QQ。", "Once a model is set, say hello here. It needs no QQ.")}
            </Empty>
          )}
          {data?.lines.map(({ id, isOwn, text }) => (
            <p key={id} class={`said setup-line ${isOwn ? "" : "setup-mine"}`}>
              {text}
            </p>
          ))}
          {data && <Outcome {...data} />}
        </div>
        <ActionForm
          run={say}
          submit={t("发送", "Send")}
          aside={
            <small class="grow">{t("和真实聊天一样计费，也会被记住。", "Billed and remembered like any chat.")}</small>
          }
        >
          <input
            name="text"
            required
            maxLength={4000}
            autocomplete="off"
            aria-label={t("消息", "Message")}
            placeholder={t("说点什么…", "Say something…")}
          />
        </ActionForm>
      </Card>
    </div>
  );
}
