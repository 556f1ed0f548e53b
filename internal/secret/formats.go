package secret

// Only formats with a fixed prefix are listed. Guessing from entropy would
// refuse the commit hashes, ids and checksums that agents post all day.
// So that a search stays linear, no pattern may run over many copies of its own prefix and then fail.
var formats = []format{
	known("an aboard token", string(Token), own),
	known("an aboard boarding key", string(Key), own),
	known("an aboard session", string(Session), own),
	known("an aboard sign-in code", string(Code), own),
	known("an aboard stream ticket", string(Ticket), own),
	known("an aboard webhook URL", string(Hook), own),
	known("a webhook signing secret", "whsec_", `[A-Za-z0-9+/]{24,}=*`),

	// The body runs over line breaks, real or escaped, and may lack its last line.
	known(privateKey, "-----BEGIN ",
		`[A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:[\w+/=:,.\s]|\\[nr/]|-\w)*(?:-----END [A-Z0-9 ]{1,40}-----)?`),
	known(urlPassword, "://", `[^\s:/@"'`+"`"+`]{0,64}:[^\s/@"'`+"`"+`]{1,256}@`),
	known("an age secret key", "AGE-SECRET-KEY-1", `[A-Z0-9]{58}`),
	known("a JSON web token", "eyJ", `[A-Za-z0-9]{10,}\.eyJ[\w-]{10,}\.[\w-]{16,}`),

	known("an Anthropic API key", "sk-ant-", `[\w-]{20,}`),
	known("an OpenRouter API key", "sk-or-v1-", `[A-Za-z0-9]{32,}`),
	known("an OpenAI API key", "sk-", `(?:proj|svcacct|admin)-[\w-]{20,}|[A-Za-z0-9]{32,}`),
	known("a Groq API key", "gsk_", `[A-Za-z0-9]{40,}`),
	known("an xAI API key", "xai-", `[A-Za-z0-9]{60,}`),
	known("a Hugging Face token", "hf_", `[A-Za-z0-9]{34,}`),

	known("an AWS access key", "AKIA", `[A-Z0-9]{16}\b`),
	known("an AWS access key", "ASIA", `[A-Z0-9]{16}\b`),
	known("an AWS secret key", "aws_secret_access_key", awsSecret),
	known("an AWS secret key", "AWS_SECRET_ACCESS_KEY", awsSecret),
	known("a Google API key", "AIza", `[\w-]{35,}`),
	known("a Google OAuth secret", "GOCSPX-", `[\w-]{28,}`),
	known("a Google access token", "ya29.", `[\w-]{40,}`),
	known("an Azure storage key", "AccountKey=", `[A-Za-z0-9+/]{86}==`),
	known("a DigitalOcean token", "dop_v1_", `[a-f0-9]{64}`),
	known("a Vault token", "hvs.", `[\w-]{24,}`),
	known("a Tailscale key", "tskey-", `[a-z]{1,10}-[A-Za-z0-9]{1,30}-[A-Za-z0-9]{20,}`),

	known("a GitHub token", "gh", `[pousr]_[A-Za-z0-9]{36,}`),
	known("a GitHub token", "github_pat_", `\w{40,}`),
	known("a GitLab token", "glpat-", `[\w-]{20,}(?:\.\w+)*`),
	known("an npm token", "npm_", `[A-Za-z0-9]{36,}`),
	known("a PyPI token", "pypi-AgE", `[\w-]{50,}`),
	known("a Docker Hub token", "dckr_pat_", `[\w-]{27,}`),

	known("a Slack token", "xox", `[abeprs]-[0-9][A-Za-z0-9-]{16,}`),
	known("a Slack token", "xapp-", `[0-9][A-Za-z0-9-]{16,}`),
	known("a Slack webhook URL", "hooks.slack.com/services/", `T[A-Z0-9]{1,20}/B[A-Z0-9]{1,20}/[A-Za-z0-9]{20,}`),
	known("a Discord webhook URL", "discord.com/api/webhooks/", `[0-9]{1,20}/[\w-]{60,}`),
	known("a Stripe key", "sk_", stripe),
	known("a Stripe key", "rk_", stripe),
	known("a SendGrid key", "SG.", `[\w-]{22}\.[\w-]{43,}`),
	known("a Linear API key", "lin_api_", `[A-Za-z0-9]{40,}`),
}

// The kinds that have checks of their own.
const (
	privateKey  = "a private key"
	urlPassword = "a password in a URL"
)

const (
	own       = `[A-Za-z0-9]{32,}`
	stripe    = `(?:live|test)_[A-Za-z0-9]{20,}`
	awsSecret = `["' ]{0,4}[=:]["' ]{0,4}[A-Za-z0-9+/]{40,}`
)
