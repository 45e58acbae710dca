{{- /* A value that is in the cluster stays, and so does its Secret when the release goes: the volumes outlive it too. */ -}}
{{- $passwords := dict }}
{{- range concat (include "cadre.services" . | fromYaml | keys) (list "migrate" "system" "route") }}
{{- $_ := set $passwords . (randAlphaNum 40) }}
{{- end }}
{{- $secrets := dict
  "admin" (dict "token" (randAlphaNum 48))
  "audit" (dict "key.pem" (genPrivateKey "ed25519"))
  "nats" $passwords }}
{{- if not .Values.postgresql.external.urlSecret }}
{{- $_ := set $secrets "postgresql" (dict "password" (randAlphaNum 40)) }}
{{- end }}

{{- range $name, $fresh := $secrets }}
{{- if not (get $.Values $name).existingSecret }}
{{- $component := dict "root" $ "name" $name }}
{{- $kept := (lookup "v1" "Secret" $.Release.Namespace (include "cadre.name" $component)).data | default dict }}
---
apiVersion: v1
kind: Secret
metadata:
  {{- include "cadre.metadata" $component | nindent 2 }}
  annotations:
    helm.sh/resource-policy: keep
data:
  {{- range $key, $value := $fresh }}
  {{ $key }}: {{ get $kept $key | default (b64enc $value) | quote }}
  {{- end }}
{{- end }}
{{- end }}
