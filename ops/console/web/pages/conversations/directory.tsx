import type { JSX } from "preact";
import { t } from "../../language.js";
import { useKept } from "../../parts/kept.js";
import { Badge } from "../../parts/layout.js";
import { kindOf } from "../../parts/names.js";
import { Paged, type RowOf } from "../../parts/paged.js";
import { Time } from "../../parts/time.js";
import { linkTo } from "../../place.js";
import { HeldBadges } from "./held.js";
import { excerptOf, titleOf } from "./words.js";

export function Directory({ current }: { current?: string }): JSX.Element {
  const [q, setQ] = useKept("conversations", "");
  const label = t("按名字或编号搜索", "Search by name or id");
  const empty = q
    ? t("没有这样的对话。", "No conversation matches.")
    : t("还没有对话。有人发来消息，就会出现在这里。", "No conversations yet. One appears with its first message.");
  return (
    <section class="talk-pane talk-directory">
      <header>
        <input
          type="search"
          class="grow"
          maxLength={200}
          aria-label={label}
          placeholder={label}
          value={q}
          onInput={({ currentTarget }) => setQ(currentTarget.value)}
        />
      </header>
      <div class="talk-body">
        <Paged name="conversations/list" input={{ q }} empty={empty}>
          {(rows) => rows.map((row) => <Row key={row.id} row={row} isCurrent={row.id === current} />)}
        </Paged>
      </div>
    </section>
  );
}

function Row({ row, isCurrent }: { row: RowOf<"conversations/list">; isCurrent: boolean }): JSX.Element {
  const { id, title, activeAt, last, pending, hasFailed } = row;
  return (
    <a class="talk-row" href={linkTo("conversations", { id })} title={id} aria-current={isCurrent || undefined}>
      <bdi class="talk-name">{titleOf(id, title)}</bdi>
      <small>
        <Time at={activeAt} isRelative />
      </small>
      <small class="talk-clip">
        {id === "self" ? t("它自己的思考", "The persona's own turns") : kindOf(id)}
        {last.length > 0 && (
          <>
            {" · "}
            <bdi>{excerptOf(last)}</bdi>
          </>
        )}
      </small>
      {hasFailed ? (
        <Badge tone="bad">{t("失败", "Failed")}</Badge>
      ) : (
        pending > 0 && <Badge tone="warn">{t(`${pending} 条在等`, `${pending} pending`)}</Badge>
      )}
      <HeldBadges {...row} />
    </a>
  );
}
