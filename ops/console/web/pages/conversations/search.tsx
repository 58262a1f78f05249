import type { JSX } from "preact";
import { t } from "../../language.js";
import { useKept } from "../../parts/kept.js";
import { Paged } from "../../parts/paged.js";
import { Time } from "../../parts/time.js";
import { linkTo } from "../../place.js";
import { SearchBox } from "../memory/finding.js";

/** Each result links to the transcript at that message. */
export function Search({ id }: { id: string }): JSX.Element {
  const [q, setQ] = useKept("said", "");
  return (
    <section class="talk-pane talk-turn talk-search">
      <header>
        <SearchBox label={t("搜索说过的话或发言的人", "Search words or speakers")} initial={q} onSearch={setQ} />
        <a href={linkTo("conversations", { id })}>{t("关闭", "Close")}</a>
      </header>
      <div class="talk-body">
        {q && (
          <Paged
            name="conversations/search"
            input={{ id, q }}
            isLive={false}
            empty={t("没有找到。", "Nothing matches.")}
          >
            {(rows) =>
              rows.map(({ id: message, at, speaker, name, text }) => (
                <a key={message} class="talk-row" href={linkTo("conversations", { id, message })}>
                  <bdi class="talk-name">{name || speaker}</bdi>
                  <small>
                    <Time at={at} />
                  </small>
                  <bdi class="talk-clip">{around(text, q)}</bdi>
                </a>
              ))
            }
          </Paged>
        )}
      </div>
    </section>
  );
}

/** One line has no room for much before the words that were sought. */
function around(text: string, words: string): string {
  const before = [...text.slice(0, Math.max(text.toLowerCase().indexOf(words.toLowerCase()), 0))];
  const cut = before.slice(0, -8).join("");
  return cut ? `…${text.slice(cut.length)}` : text;
}
