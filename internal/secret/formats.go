package secret

// Only formats with a fixed prefix are listed. Guessing from entropy would
// refuse the commit hashes, ids and checksums that agents post all day.
// So that a search stays linear, no pattern may run over many copies of its own prefix and then fail.
var formats = []format{
	newFormat("an aboard token", string(Token), aboardKey),
	newFormat("an aboard boarding key", string(Key), aboardKey),
	newFormat("an aboard session", string(Session), aboardKey),
	newFormat("an aboard sign-in code", string(Code), aboardKey),
	newFormat("an aboard stream ticket", string(Ticket), aboardKey),
	newFormat("an aboard webhook URL", string(Hook), aboardKey),
	newFormat("an aboard pairing secret", string(Pairing), aboardKey),
	newFormat("a webhook signing secret", "whsec_", `[A-Za-z0-9+/]{24,}=*`),

	// The body runs over line breaks, real or escaped, and may lack its last line.
	newFormat(privateKey, "-----BEGIN ",
		`[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[\w+/=:,.\s]|\\[nr/]|-\w)*(?:-----END [A-Z0-9 ]{1,40}-----)?`),
	// Parsers take the last @ to end the login, so people leave one in a name or a password unescaped.
	newFormat(urlPassword, "://",
		`[^\s:/"'`+"`"+`]{0,64}:[^\s/@"'`+"`"+`]{0,256}@(?:[^\s/@?&,;:"'`+"`"+`]{1,64}@){0,3}(?:sha256:)?`),
	newFormat(queryPassword, "://", `[^\s:"']+(?::[0-9][^\s:"']*)?[?&;](?i:password)=[^\s?&;:"'`+"`"+`]{1,256}`),
	// A password in base64 can have a slash. Such a URL does not parse, so it is likely to be posted with its error.
	newFormat(urlPassword, "://", `[\w-]{0,64}:[^\s:/@"'`+"`"+`]{0,128}/[^\s:@"'`+"`"+`]{0,128}@`),
	newFormat("an age secret key", "AGE-SECRET-KEY-1", `[A-Z0-9]{58}`),
	newFormat("a JSON web token", "eyJ", `[A-Za-z0-9]{10,}\.eyJ[\w-]{10,}\.[\w-]{16,}`),

	newFormat("an Anthropic API key", "sk-ant-", `[\w-]{20,}`),
	newFormat("an OpenRouter API key", "sk-or-v1-", `[A-Za-z0-9]{32,}`),
	newFormat("an OpenAI API key", "sk-", `(?:proj|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{32,}`),
	newFormat("a Groq API key", "gsk_", `[A-Za-z0-9]{40,}`),
	newFormat("an xAI API key", "xai-", `[A-Za-z0-9]{60,}`),
	newFormat("a Hugging Face token", "hf_", `[A-Za-z0-9]{34,}`),

	newFormat("an AWS access key", "AKIA", `[A-Z0-9]{16}\b`),
	newFormat("an AWS access key", "ASIA", `[A-Z0-9]{16}\b`),
	newFormat("an AWS secret key", "aws_secret_access_key", awsSecret),
	newFormat("an AWS secret key", "AWS_SECRET_ACCESS_KEY", awsSecret),
	newFormat("a Google API key", "AIza", `[\w-]{35,}`),
	newFormat("a Google OAuth secret", "GOCSPX-", `[\w-]{28,}`),
	newFormat("a Google access token", "ya29.", `[\w-]{40,}`),
	newFormat("an Azure storage key", "AccountKey=", `[A-Za-z0-9+/]{86}==`),
	newFormat("a DigitalOcean token", "dop_v1_", `[a-f0-9]{64}`),
	newFormat("a Vault token", "hvs.", `[\w-]{24,}`),
	newFormat("a Tailscale key", "tskey-", `[a-z]{1,10}-[A-Za-z0-9]{1,30}-[A-Za-z0-9]{20,}`),

	newFormat("a GitHub token", "gh", `[pousr]_[A-Za-z0-9]{36,}`),
	newFormat("a GitHub token", "github_pat_", `\w{40,}`),
	newFormat("a GitLab token", "glpat-", `[\w-]{20,}(?:\.\w+)*`),
	newFormat("an npm token", "npm_", `[A-Za-z0-9]{36,}`),
	newFormat("a PyPI token", "pypi-AgE", `[\w-]{50,}`),
	newFormat("a Docker Hub token", "dckr_pat_", `[\w-]{27,}`),

	newFormat("a Slack token", "xox", `[abeprs]-[0-9][A-Za-z0-9-]{16,}`),
	newFormat("a Slack token", "xapp-", `[0-9][A-Za-z0-9-]{16,}`),
	newFormat("a Slack webhook URL", "hooks.slack.com/services/", `T[A-Z0-9]{1,20}/B[A-Z0-9]{1,20}/[A-Za-z0-9]{20,}`),
	newFormat("a Discord webhook URL", "discord.com/api/webhooks/", `[0-9]{1,20}/[\w-]{60,}`),
	newFormat("a Stripe key", "sk_", stripe),
	newFormat("a Stripe key", "rk_", stripe),
	newFormat("a SendGrid key", "SG.", `[\w-]{22}\.[\w-]{43,}`),
	newFormat("a Linear API key", "lin_api_", `[A-Za-z0-9]{40,}`),
}

// The kinds that have checks of their own.
const (
	privateKey    = "a private key"
	urlPassword   = "a password in a URL"
	queryPassword = "a password in a URL's parameters"
)

const (
	aboardKey = `[A-Za-z0-9]{32,}`
	stripe    = `(?:live|test)_[A-Za-z0-9]{20,}`
	awsSecret = `["' ]{0,4}[=:]["' ]{0,4}[A-Za-z0-9+/]{40,}`
)
