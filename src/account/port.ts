import type { SendOutcome } from "../connector/port.js";
import type { SpeakerId } from "../inbox/segment.js";

export type RequestKind = "friend" | "group";

/** Someone wants to be a friend, or invites the account into the group `peer`. */
export interface IncomingRequest {
  kind: RequestKind;
  peer: string;
  speaker: SpeakerId;
  comment: string;
  /** The same for a repeat of one request, and different for a new one from the same peer. */
  key: string;
  /** What the platform wants back with the answer. Two peers' requests may share one. */
  handle: string;
}

export interface Contact {
  peer: string;
  name: string;
}

/** What a connector may offer of its account. Nothing here rejects. */
export interface Account {
  /** Makes one attempt. `sent` means only that the platform took it. */
  answer(
    request: Pick<IncomingRequest, "kind" | "handle">,
    approve: boolean,
    remark: string | null,
  ): Promise<SendOutcome>;
  /** Its friends or its groups. Null if they could not be read. */
  contacts(kind: RequestKind): Promise<Contact[] | null>;
  /** Makes one attempt to befriend someone. No OneBot implementation can. */
  requestFriend?(peer: string, comment: string): Promise<SendOutcome>;
}
