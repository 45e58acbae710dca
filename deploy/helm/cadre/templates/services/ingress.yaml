{{- with .Values.ingress }}
{{- if .enabled }}
{{- $ingress := . }}
{{- range $port, $route := dict "http" . "grpc" .grpc }}
{{- if $route.host }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "cadre.metadata" (dict "root" $ "name" "gateway" "id" $port) | nindent 2 }}
  {{- $protocol := print (upper $port) (ternary "" "S" (not $.Values.api.tlsSecret)) }}
  annotations: {{ merge dict $route.annotations (dict
    "nginx.ingress.kubernetes.io/backend-protocol" $protocol
    "nginx.ingress.kubernetes.io/proxy-body-size" "8m"
    "nginx.ingress.kubernetes.io/proxy-read-timeout" "3600") | toJson }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ quote $route.host }}]
      {{- with $ingress.tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote $route.host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ include "cadre.fullname" $ }}-gateway
                port: { name: {{ $port }} }
{{- end }}
{{- end }}
{{- end }}
{{- end }}
