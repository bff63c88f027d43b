// Once a second, encrypts and authenticates a sensor reading with ARIA-CCM, and prints the packet
// in hex: nonce (8 bytes), encrypted reading (2), tag (8). Then it opens the packet again, as the
// receiver would. The board needs an EEPROM library.
#include <EEPROM.h>
#include <fastaria_tiny.h>

// Give each device a random key of its own.
const uint8_t keyBytes[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

// A nonce must never repeat under one key, even after a reset. So it counts boots, in EEPROM, and
// packets since the last boot.
struct Packet {
    uint32_t nonce[2];
    uint8_t reading[2];
    uint8_t tag[8];
};
const size_t packetLength = offsetof(Packet, tag) + sizeof(Packet::tag);

fastaria_tiny_key key;
uint32_t boots;
uint32_t packets;

void halt(const __FlashStringHelper *why)
{
    Serial.println(why);
    for (;;)
        delay(1000);
}

void setup()
{
    Serial.begin(115200);
    EEPROM.get(0, boots);
    EEPROM.put(0, ++boots);
    if (fastaria_tiny_encrypt_key(&key, keyBytes, sizeof keyBytes) != FASTARIA_TINY_OK)
        halt(F("bad key length"));
}

void loop()
{
    uint16_t value = analogRead(A0);
    Packet packet = {{boots, packets++}, {highByte(value), lowByte(value)}, {}};
    const uint8_t *nonce = (const uint8_t *)packet.nonce;
    if (fastaria_tiny_ccm_seal(&key, nonce, sizeof packet.nonce, NULL, 0, packet.reading,
                               packet.reading, sizeof packet.reading, packet.tag,
                               sizeof packet.tag) != FASTARIA_TINY_OK)
        halt(F("could not seal"));

    for (size_t i = 0; i < packetLength; i++) {
        uint8_t b = ((const uint8_t *)&packet)[i];
        Serial.print(b >> 4, HEX);
        Serial.print(b & 15, HEX);
    }

    uint8_t opened[2];
    if (fastaria_tiny_ccm_open(&key, nonce, sizeof packet.nonce, NULL, 0, opened, packet.reading,
                               sizeof opened, packet.tag, sizeof packet.tag) != FASTARIA_TINY_OK)
        halt(F(" was changed"));
    Serial.print(F(" holds "));
    Serial.println(word(opened[0], opened[1]));
    delay(1000);
}
