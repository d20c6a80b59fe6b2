const FILLER = new Set(
  `a about all am an and another any anybody anything are as at be been by can did do does each every for from has have
   how i if in into is it its just of off on once one or our out over please so some someone still that the their there
   these this those to tool up use using want was we were with you your`.split(/\s+/),
);

/** Everyday words, after the words that tools tend to use for them: verbs first, then things. */
const KIN = [
  'create: add make new open start begin setup set write post submit raise report publish share save',
  'add: put leave attach give insert link',
  'list: show see which what view browse recent',
  'get: show see read view what fetch open check download inspect',
  'read: see view show detail',
  'search: find look lookup where query grep mention contain filter',
  'update: change edit modify set mark rename close reopen move fix correct rewrite turn switch replace',
  'write: change edit modify save set move create make mark',
  'delete: remove erase drop discard trash destroy rid wipe throw abandon',
  'remove: delete detach unlink rid',
  'move: rename',
  'copy: duplicate clone',
  'fork: copy clone',
  'push: upload commit',
  'run trigger: start launch kick execute retry restart rerun deploy',
  'cancel: stop abort',
  'request: ask propose',
  'send: forward deliver',
  'reply: answer respond',
  'comment: reply remark say tell note feedback',
  'assign assignee: give hand delegate responsible',
  'dismiss: clear archive done',
  'resolve: done settle addressed',
  'merge: land squash',
  'review: approve reject',
  'reprioritize: reorder order priority',
  'title: rename name retitle heading subject',
  'body: description text',
  'state: close reopen status',
  'duplicate: same before already similar twice',
  'file: readme document json yaml txt md config',
  'content: read text download',
  'tree: structure folder directory layout file',
  'blame: wrote author line',
  'collaborator permission: access allowed contributor rights who admin',
  'authenticated me: logged signed myself account',
  'label: tag categorize',
  'star: favourite favorite bookmark',
  'subscription: watch follow mute unsubscribe subscribe silence',
  'notification: inbox unread mention ping',
  'reaction: emoji thumb like heart react upvote',
  'issue: bug ticket task problem epic backlog',
  'sub: child subtask parent nested',
  'dependency: block depend',
  'milestone: sprint',
  'discussion: forum',
  'project: board kanban card roadmap',
  'repository: repo project library codebase',
  'pull request: pr prs',
  'commit: history',
  'release: version changelog published shipped',
  'gist: snippet paste',
  'workflow job: ci build pipeline',
  'log: output error fail',
  'latest: newest recent last current',
  'multiple: several many batch',
  'user: person people who developer colleague somebody',
  'member: who people belong',
  'organization: company org',
  'secret: password token credential key leak',
  'alert: vulnerable vulnerability warning insecure security',
  'advisory: cve vulnerable vulnerability',
  'dependabot: dependency package library',
  'scanning: analysis scan',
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

const MEANINGS = KIN.map((line) => line.split(':').map(stemsOf));

/** What tools may call the thing that an everyday word names. */
export function kinOf(stem: string): string[] {
  return MEANINGS.flatMap(([usual = [], everyday = []]) => (everyday.includes(stem) ? usual : []));
}
