{{/* A service's variables. It takes `root`, `name` and `service`. */}}
{{- define "cadre.serviceVariables" -}}
{{- $root := .root -}}
{{- $values := $root.Values -}}
{{- $own := dict
  "CADRE_HOST" "0.0.0.0"
  "CADRE_PORT" 8080
  "CADRE_DATA_DIR" "/var/lib/cadre"
  "CADRE_LOG_LEVEL" $values.logLevel
  "CADRE_PUBLIC_URL" (include "cadre.publicUrl" $root) -}}
{{- include "cadre.storeVariables" . }}

{{- if eq .name "gateway" }}
{{ include "cadre.secretVariable" (list "CADRE_ADMIN_TOKEN" (include "cadre.secret" (dict "root" $root "name" "admin")) "token") }}
{{- $_ := merge $own (dict
  "CADRE_GRPC_PORT" 8081
  "CADRE_RELAY_PORT" 8082
  "CADRE_ADMIN_USER" $values.admin.user
  "CADRE_API_RATE" $values.api.callsPerSecond
  "CADRE_API_FAILURE_RATE" $values.api.failuresPerSecond
  "CADRE_API_STREAMS" $values.api.streams) }}
{{- if $values.api.tlsSecret }}
{{- $_ := merge $own (dict "CADRE_TLS_CERT_FILE" "/etc/cadre/tls/tls.crt" "CADRE_TLS_KEY_FILE" "/etc/cadre/tls/tls.key") }}
{{- end }}
{{- with $values.oidc }}
{{- if .issuer }}
{{- $_ := merge $own (dict
  "CADRE_OIDC_ISSUER" .issuer
  "CADRE_OIDC_CLIENT_ID" .clientId
  "CADRE_OIDC_CLI_CLIENT_ID" .cliClientId
  "CADRE_OIDC_AUDIENCES" (join " " .audiences)
  "CADRE_OIDC_SCOPES" (join " " .scopes)
  "CADRE_OIDC_USER_CLAIM" .userClaim
  "CADRE_OIDC_GROUPS_CLAIM" .groupsClaim
  "CADRE_OIDC_SESSION_HOURS" .sessionHours) }}
{{- with .existingSecret }}
{{ include "cadre.secretVariable" (list "CADRE_OIDC_CLIENT_SECRET" . "client-secret") }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- if eq .name "projector" }}
{{- $_ := set $own "CADRE_AUDIT_KEY_FILE" "/etc/cadre/audit/key.pem" }}
{{- end }}

{{- if eq .name "forge" }}
{{- $_ := merge $own (dict
  "CADRE_FORGE_GPU" (ternary "cuda" "off" $values.forge.gpu.enabled)
  "CADRE_MODEL_DIR" "/var/cache/cadre"
  "HF_ENDPOINT" $values.forge.hubUrl) }}
{{- end }}

{{- if .service.runs }}
{{- $_ := merge $own (dict
  "CADRE_SANDBOX" "kubernetes"
  "CADRE_RUN_NAMESPACE" (include "cadre.runNamespace" $root)
  "CADRE_RUNNER_IMAGE" (include "cadre.image" (dict "root" $root "name" "runner"))
  "CADRE_RELAY_URL" (printf "http://%s:8082" (include "cadre.host" (dict "root" $root "name" "gateway")))
  "CADRE_RUN_POD" (include "cadre.runPod" $root)) }}
{{- end }}

{{- if include "cadre.gitFiles" . }}
{{- /* git's own store would try to write to the file. */}}
{{- $_ := merge $own (dict
  "GIT_SSH_COMMAND" "ssh -i /etc/cadre/git/ssh-privatekey -o UserKnownHostsFile=/etc/cadre/git/known_hosts -o BatchMode=yes"
  "GIT_CONFIG_COUNT" 1
  "GIT_CONFIG_KEY_0" "credential.helper"
  "GIT_CONFIG_VALUE_0" `!f() { test "$1" != get || git credential-store --file /etc/cadre/git/git-credentials get; }; f`) }}
{{- end }}

{{- include "cadre.variables" (mergeOverwrite $own .service.env) }}
{{- end }}

{{/* The Secret with a service's git files, if any. One that can push can read as well. */}}
{{- define "cadre.gitFiles" -}}
{{- $names := list -}}
{{- range .service.git }}{{ $names = append $names (get $.root.Values.credentials .).gitFiles }}{{ end -}}
{{- compact $names | last | default "" -}}
{{- end }}

{{/* As JSON: what the workers put in every run's pod. It takes the root. */}}
{{- define "cadre.runPod" -}}
{{- $pod := pick .Values.runs "resources" "nodeSelector" "tolerations" "startSeconds" "patienceSeconds" "deadlineSeconds" -}}
{{- range $key, $value := pick .Values.runs "image" "runtimeClassName" "annotations" -}}
{{- if $value }}{{ $_ := set $pod $key $value }}{{ end -}}
{{- end -}}
{{- $secrets := list -}}
{{- range .Values.images.pullSecrets }}{{ $secrets = append $secrets (dict "name" .) }}{{ end -}}
{{- toJson (merge (dict
  "imagePullSecrets" $secrets
  "imagePullPolicy" .Values.images.pullPolicy
  "labels" (include "cadre.selectorLabels" . | fromYaml)
  "serviceAccountName" (include "cadre.name" (dict "root" . "name" "run"))) $pod) -}}
{{- end }}
