import "./conversations.css";
import type { JSX } from "preact";
import { t } from "../language.js";
import { Empty } from "../parts/layout.js";
import type { Place } from "../place.js";
import { Controls } from "./conversations/controls.js";
import { Directory } from "./conversations/directory.js";
import { Explanation } from "./conversations/explanation.js";
import { Search } from "./conversations/search.js";
import { Transcript } from "./conversations/transcript.js";

const idIn = (text?: string): number | undefined => Number(text) || undefined;

/** Three panes, of which the style shows the deepest that fit. */
export function ConversationsPage({ query }: Pick<Place, "query">): JSX.Element {
  const { id, turn, controls, search, message, bubble } = query;
  const isControlling = id && controls && !turn;
  const isSearching = id && search && !turn && !controls;
  return (
    <div class="talk" data-depth={turn || isControlling || isSearching ? "turn" : id ? "transcript" : "directory"}>
      <Directory current={id} />
      {id ? (
        <Transcript key={id} id={id} turn={idIn(turn)} message={idIn(message)} bubble={idIn(bubble)} />
      ) : (
        <section class="talk-pane talk-transcript talk-unchosen">
          <Empty>
            {t(
              "选一个对话，看看它说了什么、为什么说，又为什么没说。",
              "Choose a conversation to see what was said, and why the persona spoke or stayed silent.",
            )}
          </Empty>
        </section>
      )}
      {turn && <Explanation key={turn} id={Number(turn)} back={id} />}
      {isControlling && <Controls key={`controls ${id}`} id={id} tab={controls} />}
      {isSearching && <Search key={`search ${id}`} id={id} />}
    </div>
  );
}
