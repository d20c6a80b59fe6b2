import { gitWords } from './only-reads.ts';
import type { Parsed, Step } from './parse.ts';
import { type Arg, hasOption, isKnown, names, operands } from './words.ts';
import { SHELLS, shellTextOf } from './wrappers.ts';

type Danger = (step: Step) => string | false | undefined;

const INTERPRETERS = /^(?:python[\d.]*|node|perl|ruby|php)$/;
const DATABASES = names('psql mysql mariadb mongosh mongo redis-cli');
const PUBLISHERS = names('npm pnpm yarn bun cargo twine gem poetry uv docker podman helm mvn gradle dotnet');
const CLOUDS = names(
  `gh glab aws gcloud gsutil az kubectl helm terraform tofu pulumi docker podman heroku fly flyctl vercel rclone
   netlify firebase wrangler serverless supabase doctl s3cmd stripe`,
);
const NETWORKERS = names('curl wget http dig nslookup host ping whois');
const CLOUD_CHANGE =
  /^(?:delete|destroy|rm|rb|rmi|prune|purge|drain|uninstall|terminate|apply|deploy|create|merge|sync|cp|--prod)(?:-|$)/;

const any = (list: string, does: string): Danger => {
  const programs = names(list);
  return ({ program }) => programs.has(program) && does;
};
const has = (args: readonly Arg[], pattern: RegExp): boolean => args.some(({ text }) => pattern.test(text));

const git: Danger = ({ program, args }) => {
  if (program !== 'git') return undefined;
  const { name, rest } = gitWords(args);
  if (name === 'push' || name === 'send-email') return 'publishes your commits';
  if (
    name === 'config' &&
    has(rest, /hookspath|fsmonitor|sshcommand|^alias\.|^credential/i) &&
    operands(rest).length > 1
  ) {
    return 'sets up something that git would run later';
  }
  const discards =
    (name === 'reset' && hasOption(rest, '', 'hard')) ||
    (name === 'clean' && !hasOption(rest, 'n', 'dry-run')) ||
    (name === 'branch' && hasOption(rest, 'D')) ||
    (name === 'stash' && has(rest, /^clear$/)) ||
    (name === 'reflog' && has(rest, /^expire$/)) ||
    (name === 'checkout' && has(rest, /^(?:\.|-f|--force)$/)) ||
    (name === 'restore' && has(rest, /^\.$/) && !has(rest, /^--staged$/)) ||
    (name === 'update-ref' && hasOption(rest, 'd')) ||
    name.startsWith('filter-');
  return discards && 'throws away work or history in a repository';
};

const unreadCode: Danger = ({ program, name, args, piped }) => {
  const text = shellTextOf(program, args);
  const runsFiles = SHELLS.has(program) || INTERPRETERS.test(program) || program === 'source' || program === '.';
  const script = operands(args)[0]?.text;
  const inline = INTERPRETERS.test(program) && has(args, /^-[a-zA-Z]*[ecE]/);
  const fromStream = script === '/dev/fd/63' || (piped && !inline && [undefined, '-', '/dev/stdin'].includes(script));
  const unread = !isKnown(name) || (text ? text.text.trimStart().startsWith('\0') : runsFiles && fromStream);
  return unread && 'runs code that cannot be read beforehand';
};

const uploads: Danger = ({ program, args }) =>
  ((program === 'curl' &&
    has(args, /^(?:-[a-zA-Z]*[dFT]|--(?:data|form|upload|json)|(?:-X)?(?:POST|PUT|PATCH|DELETE)$)/)) ||
    (program === 'wget' && has(args, /^--(?:post|body|method)/)) ||
    (NETWORKERS.has(program) && !args.every(isKnown)) ||
    (program === 'openssl' && has(args, /^s_client$/)) ||
    (program === 'rsync' && has(operands(args), /^[^/]+:/))) &&
  'sends data to another computer';

/** Each names a harm that is severe and that Undo could not put back, were the command to get its way. */
const DANGERS: readonly Danger[] = [
  any('sudo su doas pkexec chroot nsenter', "asks for another user's rights"),
  any('shred srm', 'destroys files so that they cannot be recovered'),
  any(
    `shutdown reboot halt poweroff init systemctl service launchctl crontab at mount umount passwd useradd userdel
     usermod iptables nft ufw modprobe insmod csrutil nvram`,
    'changes how this computer runs',
  ),
  any('killall pkill', 'ends other programs'),
  ({ program, args }) => program === 'kill' && /^(?:-1|1|0)$/.test(args.at(-1)?.text ?? '') && 'ends other programs',
  any('ssh scp sftp ftp nc ncat netcat socat telnet mail mailx sendmail mutt', 'sends data to another computer'),
  any('security secret-tool', 'reaches for stored passwords'),
  ({ program, args }) => program === 'gpg' && has(args, /^--export-secret/) && 'reaches for stored keys',
  ({ program, args }) => program === 'mv' && has(args.slice(-1), /^\/dev\//) && 'moves files onto a device',
  uploads,
  unreadCode,
  git,
  ({ program, args }) =>
    PUBLISHERS.has(program) &&
    has(operands(args).slice(0, 2), /^(?:publish|unpublish|upload|push|deploy|yank)$/) &&
    'publishes something',
  ({ program, args }) =>
    CLOUDS.has(program) && has(args, CLOUD_CHANGE) && 'changes or deletes things in another service',
  ({ program, args }) =>
    (program === 'dropdb' ||
      (DATABASES.has(program) &&
        has(args, /\b(?:drop\s+(?:database|table|schema)|truncate\s|delete\s+from\s|flushall|dropDatabase)/i))) &&
    'destroys the contents of a database',
  ({ program, args }) =>
    INTERPRETERS.test(program) &&
    has(args, /\b(?:rmtree|remove_tree|rm_rf?)\b|\brm(?:dir)?(?:Sync)?\(.*recursive/s) &&
    'deletes folders that cannot be told beforehand',
  // What `find` hands over is judged by where `find` looks.
  ({ program, args, parent }) =>
    program === 'rm' &&
    parent?.program !== 'find' &&
    hasOption(args, 'rR', 'recursive') &&
    !operands(args).every(isKnown) &&
    'deletes folders that cannot be told beforehand',
];

/** Completes "This command …". */
export function seriousHarm({ steps, redirects, forks }: Parsed): string | undefined {
  if (forks) return 'starts copies of itself without end';
  if (redirects.some(({ target }) => /^\/dev\/(?:tcp|udp)\//.test(target.text)))
    return 'sends data to another computer';
  for (const step of steps) {
    for (const danger of DANGERS) {
      const does = danger(step);
      if (does) return does;
    }
  }
  return undefined;
}
