import "./conversations.css";
import type { JSX } from "preact";
import { t } from "../language.js";
import { Empty } from "../parts/layout.js";
import type { Place } from "../place.js";
import { Controls } from "./conversations/controls.js";
import { Directory } from "./conversations/directory.js";
import { Explanation } from "./conversations/explanation.js";
import { Transcript } from "./conversations/transcript.js";

/** Three panes, of which the style shows the deepest that fit. */
export function ConversationsPage({ query: { id, turn, controls } }: Pick<Place, "query">): JSX.Element {
  const isControlling = id && controls && !turn;
  return (
    <div class="talk" data-depth={turn || isControlling ? "turn" : id ? "transcript" : "directory"}>
      <Directory current={id} />
      {id ? (
        <Transcript key={id} id={id} turn={Number(turn)} />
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
      {isControlling && <Controls key={`controls ${id}`} id={id} />}
    </div>
  );
}
