export const conversationsApi = {};
