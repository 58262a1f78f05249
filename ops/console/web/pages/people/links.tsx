import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { act, type Result } from "../../api.js";
import { t } from "../../language.js";
import { ActionButton } from "../../parts/acting.js";
import { Badge, Card, Notice } from "../../parts/layout.js";
import { SpeakerLink } from "../../parts/names.js";
import { Paged } from "../../parts/paged.js";
import { Time } from "../../parts/time.js";
import { PersonPicker } from "../memory/finding.js";

interface LinkProps {
  speaker: string;
  other: string;
  onLinked?(): void;
}

function LinkButton({ speaker, other, onLinked }: LinkProps): JSX.Element {
  const warning = t(
    `关联后，${speaker} 和 ${other} 中任何一方私下说过的话，都可能在另一方的私聊里被提起。说出去的话收不回来，请先确认是同一个人。`,
    `Once they are linked, what ${speaker} or ${other} said in private can come up in the other's private chat. That cannot be taken back, so be sure that they are one person.`,
  );
  return (
    <ActionButton kind="primary" warning={warning} run={() => act("people/link", { speaker, other }).then(onLinked)}>
      {t("关联", "Link")}
    </ActionButton>
  );
}

export function Accounts({ speaker, person }: { speaker: string; person: Result<"people/show"> }): JSX.Element {
  const [picked, pick] = useState<string | null>(null);
  const { accounts, suggested } = person;
  const other = picked ?? suggested;
  return (
    <Card
      title={t("账号", "Accounts")}
      aside={<PersonPicker label={t("关联另一个账号…", "Link another…")} except={speaker} onPick={pick} />}
    >
      <ul class="list">
        {accounts.map(({ id, name, isOwner }) => (
          <li key={id}>
            <div class="row between">
              <span>
                {id}{" "}
                <small>
                  <bdi>{name}</bdi>
                </small>{" "}
                {isOwner && <Badge tone="good">{t("主人", "owner")}</Badge>}
              </span>
              {accounts.length > 1 && (
                <ActionButton run={() => act("people/unlink", { speaker: id })}>{t("解除关联", "Unlink")}</ActionButton>
              )}
            </div>
          </li>
        ))}
      </ul>
      {other && (
        <Notice>
          <div class="row between">
            <span>
              {picked ? t("同一个人：", "The same person as ") : t("模型猜是同一个人：", "The model takes them for ")}
              <SpeakerLink id={other} />
            </span>
            <LinkButton key={other} speaker={speaker} other={other} onLinked={() => pick(null)} />
          </div>
        </Notice>
      )}
    </Card>
  );
}

export function Suggestions(): JSX.Element {
  return (
    <Card>
      <p class="muted">
        {t(
          "模型觉得这些账号是同一个人。这只是猜测，谁都可以自称是别人的小号；你不关联，就什么都不会变。",
          "The model takes these accounts for one person. It is only a guess, and anyone can claim to be someone else. Nothing changes unless you link them.",
        )}
      </p>
      <Paged name="people/suggestions" input={{}} empty={t("目前没有建议。", "There are no suggestions just now.")}>
        {(suggestions) => (
          <ul class="list">
            {suggestions.map(({ speaker, name, other, otherName, at }) => (
              <li key={`${speaker} ${other}`}>
                <div class="row between">
                  <div class="people-lines">
                    <span>
                      <SpeakerLink id={speaker} name={name} /> = <SpeakerLink id={other} name={otherName} />
                    </span>
                    <small>
                      {speaker} = {other} · <Time at={at} isRelative />
                    </small>
                  </div>
                  <LinkButton speaker={speaker} other={other} />
                  <ActionButton run={() => act("people/dismiss", { speaker })}>{t("忽略", "Dismiss")}</ActionButton>
                </div>
              </li>
            ))}
          </ul>
        )}
      </Paged>
    </Card>
  );
}
