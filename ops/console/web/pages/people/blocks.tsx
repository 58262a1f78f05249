import type { JSX } from "preact";
import { act, type Result } from "../../api.js";
import { t } from "../../language.js";
import { ActionButton, ActionForm } from "../../parts/acting.js";
import { Badge, Card } from "../../parts/layout.js";
import { SpeakerLink } from "../../parts/names.js";
import { Paged } from "../../parts/paged.js";
import { SpanSelect, Until } from "../../parts/time.js";

const BLOCK = t("屏蔽", "Block");
const MEANING = t(
  "被屏蔽的人在哪里都得不到它的回复，也不会收到通知。",
  "Someone who is blocked gets no answer from it anywhere, and is not told.",
);

function Block({ speaker, until }: { speaker: string; until: number | null }): JSX.Element {
  if (until === null)
    return (
      <small>{t("写在配置的 blocked 里，只能在那里解除", "Under blocked in the config, and ended only there")}</small>
    );
  return (
    <div class="row">
      <Badge tone="bad">
        {t("已屏蔽，", "Blocked ")}
        <Until at={until} />
      </Badge>
      <ActionButton run={() => act("people/unblock", { speaker })}>{t("解除屏蔽", "Unblock")}</ActionButton>
    </div>
  );
}

export function Blocking({ accounts }: Pick<Result<"people/show">, "accounts">): JSX.Element | null {
  const others = accounts.filter(({ isOwner }) => !isOwner);
  if (others.length === 0) return null;
  return (
    <Card title={t("屏蔽", "Blocking")}>
      <small>{MEANING}</small>
      {others.map(({ id: speaker, block }) => (
        <div key={speaker} class="row between">
          {accounts.length > 1 && speaker}
          {block ? (
            <Block speaker={speaker} {...block} />
          ) : (
            <ActionForm isInline submit={BLOCK} run={({ span = "" }) => act("people/block", { speaker, span })}>
              <SpanSelect usual="1d" />
            </ActionForm>
          )}
        </div>
      ))}
    </Card>
  );
}

export function Blocked(): JSX.Element {
  const label = t("QQ 号或账号", "QQ number or account");
  return (
    <Card>
      <p class="muted">{MEANING}</p>
      <ActionForm isInline submit={BLOCK} run={({ speaker = "", span = "" }) => act("people/block", { speaker, span })}>
        <input name="speaker" required maxLength={200} aria-label={label} placeholder={label} />
        <SpanSelect usual="1d" />
      </ActionForm>
      <Paged name="people/blocked" input={{}} empty={t("没有人被屏蔽。", "Nobody is blocked.")}>
        {(rows) => (
          <ul class="list">
            {rows.map(({ speaker, name, until }) => (
              <li key={speaker}>
                <div class="row between">
                  <span>
                    <SpeakerLink id={speaker} name={name} /> {name && <small>{speaker}</small>}
                  </span>
                  <Block speaker={speaker} until={until} />
                </div>
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}
