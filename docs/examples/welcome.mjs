/**
 * @param {{ text?: string, chats?: string[] }} options Without `chats`, it greets in every group.
 * @returns {import("persona-bridge").Plugin}
 */
export default function welcome({ text = "欢迎进群！", chats } = {}) {
  return {
    name: "welcome",
    notices: {
      joined: ({ chat }) => (chats && !chats.includes(chat.id) ? null : { text, mention: true }),
    },
  };
}
