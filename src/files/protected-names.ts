/** Keys and sign-ins, below the person's home folder. */
export const SECRET_IN_HOME: readonly string[] = [
  ...['.ssh', '.aws', '.azure', '.gnupg', '.kube', '.docker', '.password-store', '.pki', '.local/share/keyrings'],
  ...['.netrc', '.git-credentials', '.npmrc', '.pypirc', '.pgpass', '.my.cnf', '.vault-token'],
  ...['.cargo/credentials.toml', '.gem/credentials', '.terraform.d', '.cache/huggingface/token'],
  // Assistants.
  ...['.whelk', '.codex', '.claude', '.claude.json', '.gemini', '.cursor', '.codeium', '.continue', '.copilot'],
  ...['.local/share/opencode', '.pi'],
  // Browsers and mail programs, also as snaps and flatpaks.
  ...['.mozilla', '.thunderbird', '.librewolf', 'snap/firefox', 'snap/chromium', 'snap/thunderbird', '.var/app'],
  ...['Library/Keychains', 'Library/Cookies', 'Library/Safari', 'Library/Thunderbird'],
  'Library/Containers/com.apple.Safari',
];

/** The same, below the folders in which a system keeps its programs' settings. */
export const SECRET_APP_DATA: readonly string[] = [
  ...['google-chrome', 'Google/Chrome', 'chromium', 'BraveSoftware', 'vivaldi', 'opera', 'Opera Software', 'Arc'],
  ...['microsoft-edge', 'Microsoft Edge', 'Microsoft/Edge', 'mozilla', 'Firefox', 'Thunderbird'],
  ...['gcloud', 'gh', 'GitHub CLI', 'git/credentials', 'rclone', 'op', '1Password', 'Bitwarden', 'gnupg'],
  ...['Claude', 'Cursor', 'github-copilot', 'opencode', 'goose', 'Microsoft/Credentials', 'Microsoft/Protect'],
];

/** Variables that move one of those places elsewhere. */
export const SECRET_VARIABLES: readonly string[] = [
  ...['CODEX_HOME', 'CLAUDE_CONFIG_DIR', 'GNUPGHOME', 'AWS_SHARED_CREDENTIALS_FILE', 'AWS_CONFIG_FILE', 'KUBECONFIG'],
  ...['DOCKER_CONFIG', 'GH_CONFIG_DIR', 'CLOUDSDK_CONFIG', 'GOOGLE_APPLICATION_CREDENTIALS', 'PASSWORD_STORE_DIR'],
];

const START_UP_FILES = [
  ...['.bashrc', '.bash_profile', '.bash_login', '.bash_logout', '.bash_aliases', '.profile'],
  ...['.zshrc', '.zprofile', '.zshenv', '.zlogin', '.zlogout', '.cshrc', '.tcshrc', '.kshrc', '.gitconfig'],
];

/** What runs by itself later, in whatever folder it is. A repository's hooks and settings count too. */
export const SELF_RUNNING_ANYWHERE: readonly string[] = [
  ...START_UP_FILES,
  ...['.envrc', '.husky', '.vscode/tasks.json', '.vscode/settings.json', '.vscode/mcp.json'],
  ...['.claude', '.codex', '.cursor', '.gemini', '.mcp.json', 'opencode.json'],
];

/** The same, below the person's home folder. Start-up files are here too, since they are often links to elsewhere. */
export const SELF_RUNNING_IN_HOME: readonly string[] = [
  ...START_UP_FILES,
  ...['.config/fish', '.config/git', '.config/autostart', '.config/systemd', '.config/environment.d', '.local/bin'],
  ...['.xinitrc', '.xprofile', '.xsession', '.vimrc', '.config/nvim', '.cache/whelk', 'Library/Caches/whelk'],
  ...['Library/LaunchAgents', 'Documents/PowerShell', 'Documents/WindowsPowerShell'],
  'AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup',
];

/** What Whelk itself runs, below the folder that it is installed in. A checkout is often the work folder too. */
export const OWN_PROGRAM: readonly string[] = ['bin', 'build', 'dist', 'node_modules', 'src', 'package.json'];
