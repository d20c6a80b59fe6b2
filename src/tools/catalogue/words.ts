const FILLER = new Set(
  `a about all am an and any are as at be been by can did do does each every for from has have how i if in into is it its
   of on once one or our so some someone still that the their there these this to tool use using want was we with you your`.split(
    /\s+/,
  ),
);

/** Everyday words, after the word that tools tend to use for them. Nothing here belongs to one server. */
const KIN = [
  'create: add make new open start begin setup write post',
  'add: put leave attach give',
  'list: show see which what view browse every',
  'get: show see read view what fetch open check',
  'read: see view show detail',
  'search: find look lookup where query',
  'update: change edit modify set mark rename close reopen move',
  'write: change edit modify save set move',
  'delete: remove erase drop discard trash destroy',
  'move: rename',
  'title: rename name',
  'copy: duplicate clone',
  'fork: copy',
  'duplicate: same before already',
  'request: ask propose',
  'file: readme document',
  'content: read text',
  'collaborator permission: access',
  'authenticated me: logged signed myself',
  'send: forward deliver',
  'reply: answer respond',
  'comment: reply remark',
  'assign assignee: give hand delegate',
  'label: tag categorize',
  'star: favourite favorite bookmark',
  'subscription: watch follow mute unsubscribe',
  'notification: inbox',
  'reaction: emoji thumb like',
  'issue: bug ticket task problem',
  'discussion: forum',
  'repository: repo',
  'pull request: pr',
  'commit: history',
  'workflow job: ci build pipeline',
  'latest: newest recent last',
  'multiple: several many',
  'user: person people who',
  'member: who',
  'organization: company org',
  'secret: password token credential',
  'alert: vulnerable warning',
  'directory: folder',
  'folder: directory',
  'mail: email message inbox',
  'table: spreadsheet excel csv',
  'image: photo picture',
  'web: website site url',
  'command: shell terminal',
  'event: meeting appointment',
];

/** Enough to make "issues" and "issue", or "starred" and "star", the same word. */
function stem(word: string): string {
  if (word.length <= 3) return word;
  return word
    .replace(/ies$/, 'y')
    .replace(/([^su])s$/, '$1')
    .replace(/(?<=\w{3})(?:ing|ed)$/, '')
    .replace(/(?<=\w{3})e$/, '')
    .replace(/([^aeiou])\1$/, '$1');
}

/** The stems in a text or a name, however its words are joined. */
export function stemsOf(text: string): string[] {
  const words =
    text
      .replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.filter((word) => !FILLER.has(word)).map(stem);
}

/** What tools may call the thing that an everyday word names. */
export function kinOf(stem: string): string[] {
  return KIN.flatMap((line) => {
    const [usual = '', everyday = ''] = line.split(':');
    return stemsOf(everyday).includes(stem) ? stemsOf(usual) : [];
  });
}
