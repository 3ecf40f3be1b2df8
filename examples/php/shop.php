<?php
// Takes tillbook's callback, which is signed as Standard Webhooks.
declare(strict_types=1);

const TOLERANCE_SECONDS = 300;
const SHIPMENTS = __DIR__ . '/shipments';

function isSigned(string $key, string $body): bool
{
    $id = $_SERVER['HTTP_WEBHOOK_ID'] ?? '';
    $timestamp = $_SERVER['HTTP_WEBHOOK_TIMESTAMP'] ?? '';
    if (abs(time() - (int) $timestamp) > TOLERANCE_SECONDS) {
        return false;
    }
    $expected = 'v1,' . base64_encode(hash_hmac('sha256', "$id.$timestamp.$body", $key, true));
    foreach (explode(' ', $_SERVER['HTTP_WEBHOOK_SIGNATURE'] ?? '') as $offered) {
        if (hash_equals($expected, $offered)) {
            return true;
        }
    }
    return false;
}

// A notice can come twice. Its id names the file, as it would be the unique key of a row.
function ship(array $notice): bool
{
    $file = SHIPMENTS . '/' . rawurlencode($notice['id']) . '.txt';
    return (is_dir(SHIPMENTS) || @mkdir(SHIPMENTS) || is_dir(SHIPMENTS))
        && file_put_contents($file, $notice['orderId'] . "\n", LOCK_EX) !== false;
}

function answer(): int
{
    // With an empty key, anybody could sign.
    $key = base64_decode(preg_replace('/^whsec_/', '', (string) getenv('TILLBOOK_CALLBACK_SECRET')), true);
    if (!$key) {
        error_log('TILLBOOK_CALLBACK_SECRET must be whsec_ and base64');
        return 500;
    }
    $body = file_get_contents('php://input');
    if (!isSigned($key, $body)) {
        return 401;
    }
    $notice = json_decode($body, true, flags: JSON_THROW_ON_ERROR);
    return $notice['type'] !== 'order.paid' || ship($notice) ? 204 : 500;
}

// Anything but 2xx makes tillbook try again. A PHP that displays errors would answer 200 after one.
ini_set('display_errors', '0');
http_response_code(answer());
